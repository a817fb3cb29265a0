"""Keeps reports from replacing the user's own files. An earlier report may be replaced."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import click

from conformance.model.errors import UsageError

F = TypeVar("F", bound=Callable[..., Any])


def guards_output(command: F) -> F:
    """Looks at `--output` before the command starts."""

    @wraps(command)
    def guarded(**values: Any) -> Any:
        if values["output"] not in (None, "", "-"):
            protect_inputs(values["output"])
        return command(**values)

    return cast(F, guarded)


def protect_inputs(output: str, others: Iterable[str | Path] = ()) -> None:
    """The inputs are the paths on the command line, `others`, and any file of a kind that is read."""
    target = Path(os.path.realpath(output))
    if os.path.exists(target) and not os.path.isfile(target):  # noqa: PTH110, PTH113  (never raise)
        return
    kind = _kind(Path(output), target) if os.path.isfile(target) else None  # noqa: PTH113
    if kind is None and str(target) in map(os.path.realpath, (*_given_paths(), *others)):
        kind = "a file that this command uses"
    if kind:
        raise UsageError(f"{output}: is {kind}, which the report would replace")


def _kind(given: Path, target: Path) -> str | None:
    from conformance import languages
    from conformance.checking.baseline import is_baseline
    from conformance.checking.config import FILE_NAME

    # A captured suite is the only output that is TOML, as rules, policies and rubrics are.
    context = click.get_current_context(silent=True)
    writes_toml = context is not None and context.params.get("capture")
    for path in (given, target):
        if languages.is_source(path.name):
            return "a source file"
        if languages.is_read(path.name):
            return "a manifest"
        if path.name in (FILE_NAME, ".gitignore") or (path.suffix == ".toml" and not writes_toml):
            return "a configuration file"
    return "a baseline" if is_baseline(target) else None


def _given_paths() -> Iterator[str | Path]:
    if context := click.get_current_context(silent=True):
        for parameter in context.command.params:
            takes_path = isinstance(parameter.type, click.Path) or isinstance(parameter, click.Argument)
            if (
                takes_path
                and parameter.name != "output"
                and (value := context.params.get(parameter.name or ""))
            ):
                yield from value if isinstance(value, tuple) else [value]
