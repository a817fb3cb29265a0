"""The trainer's `eval` suite, as a test of each student's running server."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from conformance.evals.live import LiveServer, ServerError, list_tools
from conformance.evals.suite import Suite, load_suite
from conformance.evals.trajectory import TrajectoryCase, check_trajectory, run_trajectory
from conformance.grade.results import Detail, Run
from conformance.grade.student_code import allow_program, is_secret, require_program
from conformance.llm import import_extra
from conformance.model.errors import UsageError
from conformance.mutation.outside.commands import is_in_project, resolved
from conformance.mutation.outside.process import run_command

SERVER_FILE = "{server}"


class ScriptedSuite(Struct, frozen=True):
    server: LiveServer
    cases: tuple[TrajectoryCase, ...]

    @classmethod
    def load(cls, path: Path) -> "ScriptedSuite":
        suite = load_suite(path)
        track = suite.tracks[0]
        if track.server is None or not track.server.command:
            raise UsageError(f"{path}: [server] needs the 'command' that starts a student's server")
        for mistake in _mistakes(suite, track.server):
            raise UsageError(f"{path}: {mistake}")
        _require_start(track.server)
        import_extra("mcp")
        return cls(track.server, tuple(case.renamed(track.rename) for case in suite.trajectories))

    def play(self, folder: Path, server_file: Path) -> Run:
        named = f"{os.curdir}/{server_file.as_posix()}"
        server = replace(
            self.server, command=tuple(w.replace(SERVER_FILE, named) for w in self.server.command)
        )
        allow_program(server.words[0], folder)
        try:
            list_tools(server, folder)  # A server that never answers is waited for once, not in each case.
        except ServerError as error:
            faults = [str(error)] * len(self.cases)
        else:
            faults = [_fault(case, server, folder) for case in self.cases]
        cases = tuple(
            Detail(
                name=case.name,
                earned=0 if fault else 1,
                possible=1,
                note=fault.replace(str(folder), os.curdir),
            )
            for case, fault in zip(self.cases, faults, strict=True)
        )
        return Run(kind="suite", passed=not any(faults), cases=cases)


def _require_start(server: LiveServer) -> None:
    """Later, a program of the trainer's that cannot start would look like a server that crashes."""
    program, search_path = server.words[0], server.env.get("PATH")
    if program != SERVER_FILE and not is_in_project(program):
        require_program(program, "the suite", search_path)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
            run_command(resolved(server.words, search_path=search_path), 0, Path(empty))


def _fault(case: TrajectoryCase, server: LiveServer, folder: Path) -> str:
    attempt = run_trajectory(case, system="", tools=(), model=None, server=server, folder=folder)
    if attempt.status == "pass":
        return ""
    reasons = attempt.reasons or [reason for check in attempt.checks for reason in check.reasons]
    return "; ".join(reasons) or attempt.status


def _mistakes(suite: Suite, server: LiveServer) -> Iterator[str]:
    """What needs a model, or would give every student the same result."""
    if len(suite.tracks) > 1:
        yield "a suite for grading has one track"
    if suite.cases:
        yield f"case '{suite.cases[0].name}' never calls the server: use [[trajectories]] with a 'script'"
    for case in suite.trajectories:
        if case.script is None or case.results is not None:
            yield f"trajectory '{case.name}' must call the server: give it a 'script', and no 'results'"
        if case.response and case.response.judge:
            yield f"trajectory '{case.name}' has a 'judge', and no model is asked here"
        if not (case.response or case.effects):
            yield f"trajectory '{case.name}' accepts any answer: give it 'response' or 'effects'"
        check_trajectory(case, tools=(), server=server, folder=Path())
        for name in replace(server, env=server.env | case.env).variables:
            if is_secret(name):
                yield f"{name} looks like a secret, and is never passed to a student's server"
            if name not in os.environ:
                yield f"the server's settings need the variable {name}, which is not set"
