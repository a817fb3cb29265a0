"""`check --fix` and `check --diff`."""

import sys
from collections.abc import Callable

import click

from conformance.checking.fixes import Tasks
from conformance.checking.fixes.plans import Plan, plan_fixes
from conformance.checking.translation import Words
from conformance.cli.outputs import reader_may_leave
from conformance.model.results import Report
from conformance.report.terminal import safe


def fix(
    tasks: Tasks, report: Report, check: Callable[[], Report], *, unsafe: bool, jobs: int | None
) -> Report:
    """Changes the files, and gives the report on what is left."""
    findings, files = 0, set[str]()
    for _ in tasks:
        plan = _plan(tasks, report, unsafe, jobs)
        plan.write()
        findings += len(plan.fixed)
        files.update(each.path for each in plan.rewrites)
        report = check() if plan.rewrites else report
        if not plan.is_partial:
            break
    say = Words(tasks[0][1].lang)
    click.echo(
        say("findings fixed: {count}; files changed: {files}", count=findings, files=len(files)), err=True
    )
    return report


def show_diff(tasks: Tasks, report: Report, *, unsafe: bool, jobs: int | None) -> None:
    plan = _plan(tasks, report, unsafe, jobs)
    patch = b"".join(each.diff() for each in plan.rewrites)
    with reader_may_leave():
        if sys.stdout.isatty():
            for line in patch.splitlines():
                click.echo(safe(line.decode(errors="replace").expandtabs()))
        else:
            click.echo(patch, nl=False)
    say = Words(tasks[0][1].lang)
    count, files = len(plan.fixed), len(plan.rewrites)
    click.echo(say("findings to fix: {count}; files to change: {files}", count=count, files=files), err=True)


def _plan(tasks: Tasks, report: Report, unsafe: bool, jobs: int | None) -> Plan:
    plan = plan_fixes(tasks, report, unsafe=unsafe, jobs=jobs)
    for error in plan.errors:
        click.echo(f"warning: not fixed: {safe(error)}", err=True)
    return plan
