"""From a command as the user writes it to the words that start it, on POSIX and on Windows."""

import errno
import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from conformance.model.errors import UsageError

WINDOWS = sys.platform == "win32"

_OPERATORS = frozenset({"|", "||", "&&", ";", ">", ">>", "<", "2>&1"})
_BATCH_FILES = (".bat", ".cmd")
_STARTABLE = (".com", ".exe", *_BATCH_FILES)
_NOT_FOUND = re.compile(rb": ([\w.+-]+)(?:\xc2\xa0| )?: (?:(?:command )?not found|commande introuvable)")
_SCRIPT_BYTES = 100_000
_READ_BY_CMD = frozenset('&|<>^%"\r\n')


def split_command(line: str, what: str) -> list[str]:
    """Quotes group words. On Windows a backslash escapes nothing: it is part of a path."""
    try:
        arguments = _words(line, keep_quotes=False)
    except ValueError as error:
        raise UsageError(f"{what}'s command cannot be read: {str(error).lower()}") from None
    try:  # A quoted '|' is an ordinary argument.
        operators = _OPERATORS.intersection(_words(line, keep_quotes=True), arguments)
    except ValueError:  # an escaped quote, which only the first split understands
        operators = frozenset()
    if operators:
        raise UsageError(f"{what} runs with no shell, so '{min(operators)}' has no effect; use a script")
    return arguments


def _words(line: str, *, keep_quotes: bool) -> list[str]:
    lexer = shlex.shlex(line, posix=not keep_quotes)
    lexer.whitespace_split, lexer.commenters = True, ""
    if WINDOWS:
        lexer.escape = ""
    return list(lexer)


def is_in_project(program: str) -> bool:
    """As `./mvnw` is: the folder where the command starts must provide it, and not the machine."""
    return _is_path(program) and not Path(program).is_absolute()


def _is_path(program: str) -> bool:
    return "/" in program or (WINDOWS and "\\" in program)


def find_program(program: str, folder: Path | None = None, search_path: str | None = None) -> Path | None:
    """A bare name is never looked for in the working folder, where Windows would take a student's file."""
    if _is_path(program):
        places = [(folder or Path()).absolute() / (program.replace("\\", "/") if WINDOWS else program)]
    else:
        listed = os.get_exec_path(None if search_path is None else {"PATH": search_path})
        places = [Path(each, program).absolute() for each in listed if each]
    if not WINDOWS:
        return next(filter(shutil.which, places), None)
    # Beside mvn.cmd lies `mvn`, a shell script that Windows cannot start.
    suffixes = ("",) if program.lower().endswith(_STARTABLE) else _STARTABLE
    return next(filter(os.path.isfile, (Path(f"{each}{end}") for each in places for end in suffixes)), None)


def resolved(
    arguments: Sequence[str], folder: Path | None = None, search_path: str | None = None
) -> list[str]:
    """With the program's full path. Raises OSError as starting it would."""
    program, *rest = arguments
    found = find_program(program, folder, search_path)
    if found is None:
        exists = _is_path(program) and os.path.lexists((folder or Path()) / program)
        code = errno.EACCES if exists else errno.ENOENT
        raise OSError(code, os.strerror(code))
    if (
        WINDOWS
        and found.suffix.lower() in _BATCH_FILES
        and (signs := _READ_BY_CMD.intersection("".join(rest)))
    ):
        raise UsageError(
            f"'{program}' is a batch file, so Windows would interpret {min(signs)!r} in its arguments"
        )
    return [str(found), *rest]


def missing_program(arguments: Sequence[str], stderr: bytes) -> str | None:
    """What a shell did not find, if the command or a script outside the project asks for it by name."""
    found = _NOT_FOUND.search(stderr[-_SCRIPT_BYTES:])
    if found is None:
        return None
    texts = [os.fsencode(word) for word in arguments]
    for path in map(Path, arguments):
        with suppress(OSError):
            if path.is_absolute() and path.is_file() and path.stat().st_size <= _SCRIPT_BYTES:
                texts.append(path.read_bytes())
    named = re.compile(rb"(?<![\w./-])" + re.escape(found[1]) + rb"(?![\w./-])")
    return found[1].decode() if any(map(named.search, texts)) else None
