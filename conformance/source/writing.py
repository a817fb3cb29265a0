"""Writes a command's output to a file, whole or not at all."""

import os
import stat
from pathlib import Path

from conformance.model.errors import UsageError


def check_destination(path: str | Path) -> None:
    """Refuses, before a long run, a file that could not be written after it."""
    target = Path(os.path.realpath(path))
    if os.path.isdir(target):  # noqa: PTH112  (never raises)
        raise UsageError(f"{path}: is a folder, and the output is a file")
    if not os.path.isdir(target.parent):  # noqa: PTH112
        raise UsageError(f"{path}: its folder does not exist")
    if not os.access(target if os.path.lexists(target) else target.parent, os.W_OK) and not _is_stream(path):
        raise UsageError(f"{path}: permission denied")


def write_whole(path: str | Path, content: str | bytes) -> None:
    """Text is written as UTF-8. After a failure, the file is as it was."""
    check_destination(path)
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    try:
        if _is_stream(path):
            Path(path).write_bytes(data)
        else:
            _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise UsageError(f"{path}: could not be written: {error.strerror or error}") from None


def _is_stream(path: str | Path) -> bool:
    """A device or a pipe is written to, never replaced."""
    return os.path.exists(path) and not os.path.isfile(path)  # noqa: PTH110, PTH113


def _replace(target: Path, data: bytes) -> None:
    draft = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
