"""Where the reports of `check` go, in which formats and in which language."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any, TypeVar, get_args

import click
from msgspec import Struct

from conformance.checking import Settings
from conformance.checking.wording import Lang
from conformance.cli.destinations import protect_inputs
from conformance.cli.options import formats_option, output_option
from conformance.model.errors import UsageError, unknown_choice
from conformance.model.results import Report
from conformance.source.writing import check_destination, write_whole

F = TypeVar("F", bound=Callable[..., Any])
# Each one is the module conformance.report.check.FORMAT, with a `render(report, settings)`.
FORMATS = (
    "text",
    "concise",
    "json",
    "sarif",
    "code-scanning",
    "junit",
    "github",
    "gitlab",
    "markdown",
    "html",
)
STANDARD_OUTPUT = "-"


class Output(Struct, frozen=True):
    format: str
    path: str


def lang_option(command: F) -> F:
    """`--lang`, which is None when it is not given."""
    return click.option(
        "--lang", type=click.Choice(get_args(Lang)), help="Language of the report.  [default: en]"
    )(command)


def output_options(command: F) -> F:
    """Passes `output_format`, `output` and `reports`, which `plan_outputs` takes."""
    command = click.option(
        "--report",
        "reports",
        metavar="FORMAT=FILE",
        multiple=True,
        shell_complete=lambda ctx, param, start: [f"{name}=" for name in FORMATS if name.startswith(start)],
        help="Also write the report to FILE in that format. May be repeated.",
    )(command)
    return formats_option(*FORMATS)(output_option(command))


def plan_outputs(output_format: str, output: str | None, reports: Sequence[str]) -> list[Output]:
    """Refuses, before anything is read, what could not be written afterwards."""
    outputs = [*map(_parse, reports), Output(output_format, STANDARD_OUTPUT if output is None else output)]
    taken: set[str] = set()
    for each in outputs:
        if not each.path:
            raise UsageError(f"the name of the file for the {each.format} report is empty")
        to_file = each.path != STANDARD_OUTPUT
        if to_file:
            check_destination(each.path)
            protect_inputs(each.path)
        target = os.path.realpath(each.path) if to_file else "the standard output"
        if target in taken and target != os.devnull:
            raise UsageError(f"two reports would be written to {each.path if to_file else target}")
        taken.add(target)
    # Files come first, so that a closed pipe loses none of them.
    return sorted(outputs, key=lambda each: each.path == STANDARD_OUTPUT)


def _parse(request: str) -> Output:
    name, separator, path = request.partition("=")
    if not separator:
        raise UsageError(f"--report takes FORMAT=FILE, such as sarif=report.sarif, not '{request}'")
    if name not in FORMATS:
        raise UsageError(unknown_choice("format", name, FORMATS))
    return Output(name, path)


def write_outputs(outputs: Sequence[Output], report: Report, settings: Settings) -> None:
    for each in outputs:
        writer = import_module(f"conformance.report.check.{each.format.replace('-', '_')}")
        if each.path != STANDARD_OUTPUT:
            write_whole(each.path, writer.render(report, settings))
            continue
        with reader_may_leave():
            if each.format in ("text", "concise"):
                writer.print_report(report, settings)
            else:
                # As bytes: these formats are UTF-8, whatever the terminal's encoding.
                click.echo(writer.render(report, settings).encode(errors="backslashreplace"), nl=False)


@contextmanager
def reader_may_leave() -> Iterator[None]:
    """When a reader such as `head` has seen enough, the verdict stands and the last flush must not fail."""
    try:
        yield
    except (BrokenPipeError, SystemExit):  # rich turns the first into the second
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
