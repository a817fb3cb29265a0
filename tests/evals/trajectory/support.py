import tomllib
from pathlib import Path

from conformance.evals.trajectory import TrajectoryCase, run_trajectory
from conformance.source.records import convert

TOOLS = [{"name": name, "inputSchema": {"type": "object"}} for name in ("balance", "block", "send")]


def case_of(text):
    return convert({"name": "case"} | tomllib.loads(text), TrajectoryCase, "suite.toml")


def run(text, *, model=None, server=None, folder=Path(), tools=TOOLS):
    return run_trajectory(
        case_of(text), system="Help.", tools=tools, model=model, server=server, folder=folder
    )


def statuses(attempt):
    return {check.name: check.status for check in attempt.checks}


def reasons(attempt):
    return [*attempt.reasons, *(reason for check in attempt.checks for reason in check.reasons)]
