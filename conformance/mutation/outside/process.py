"""Runs one command with no shell, and leaves none of its processes behind."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from conformance.model.scorer import ScorerError
from conformance.mutation.interrupts import raise_if_interrupted

_POLL_SECONDS = 0.05


class Ended(Struct, frozen=True, kw_only=True):
    status: int | None  # None: it ran out of time. Negative: a signal ended it
    stdout: bytes
    stderr: bytes
    seconds: float


def run_command(arguments: Sequence[str], limit: float, folder: Path | None = None) -> Ended:
    # Files rather than pipes, which a process left in the background would hold open.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        started = time.monotonic()
        try:
            process = subprocess.Popen(
                arguments,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        except OSError as error:
            raise ScorerError(f"cannot start '{arguments[0]}': {error.strerror}") from None
        try:
            status = _wait(process, started + limit)
        finally:
            _stop_group(process)
        seconds = time.monotonic() - started
        stdout.seek(0)
        stderr.seek(0)
        return Ended(status=status, stdout=stdout.read(), stderr=stderr.read(), seconds=seconds)


def _wait(process: subprocess.Popen[bytes], deadline: float) -> int | None:
    while time.monotonic() < deadline:
        raise_if_interrupted()
        with contextlib.suppress(subprocess.TimeoutExpired):
            return process.wait(_POLL_SECONDS)
    return None


def _stop_group(process: subprocess.Popen[bytes]) -> None:
    """Also after a normal end: a straggler could write a report during the next mutant's run."""
    if sys.platform != "win32":
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
