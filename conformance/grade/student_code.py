"""What every run of a student's code has in common: a scorer, a build or a server."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from conformance.model.errors import UsageError
from conformance.mutation.interrupts import watching_signals
from conformance.mutation.outside.commands import find_program, is_in_project
from conformance.mutation.outside.scorer import enter_copy
from conformance.source.tree import Tree

_SECRET = re.compile(r"^(?:LLM|OPENAI|ANTHROPIC)_|API_?KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)


def require_program(program: str, what: str, search_path: str | None = None) -> None:
    """Before anyone is marked. A program of the project, such as `./mvnw`, is each student's to provide."""
    if not is_in_project(program) and not find_program(program, search_path=search_path):
        raise UsageError(f"{what} cannot be run: '{program}' was not found")


def allow_program(program: str, folder: Path) -> None:
    """An archive made on Windows does not say that the student's `./mvnw` is a program."""
    if is_in_project(program) and (path := (folder / program).resolve()).is_relative_to(folder.resolve()):
        with suppress(OSError):  # Starting it will say what is wrong.
            path.chmod(0o700)


def is_secret(variable: str) -> bool:
    return _SECRET.search(variable) is not None


@contextmanager
def without_secrets() -> Iterator[None]:
    held = {name: os.environ.pop(name) for name in list(os.environ) if is_secret(name)}
    try:
        yield
    finally:
        os.environ.update(held)


@contextmanager
def working_copy(project: Path) -> Iterator[Path]:
    """Without what the student built, which could pass for the result of these sources."""
    with watching_signals(), without_secrets(), ExitStack() as stack:
        yield enter_copy(stack, Tree(project, [])).resolve()
