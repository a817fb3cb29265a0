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
from typing import IO

from msgspec import Struct

from conformance.model.errors import UsageError
from conformance.model.scorer import ScorerError
from conformance.mutation.interrupts import raise_if_interrupted
from conformance.mutation.outside.causes import cause_in
from conformance.mutation.outside.commands import is_in_project, missing_program, resolved

MOST_KEPT = 32_000_000  # bytes of a stream in memory
MOST_WRITTEN = 1_000_000_000  # bytes of a stream on disk
_NOT_FOUND = 127  # the status of a shell that lacks a program
_POLL_SECONDS = 0.05


class Ended(Struct, frozen=True, kw_only=True):
    status: int | None  # None: it ran out of time. Negative: a signal ended it
    stdout: bytes
    stderr: bytes
    seconds: float

    @property
    def summary(self) -> str:
        """How it ended, with the words of its output that most likely say why."""
        status = self.status or 0
        how = f"ended by signal {-status}" if status < 0 else f"exit status {status}"
        return f"{how}: {cause}" if (cause := cause_in(self.stdout, self.stderr)) else how

    def with_path_as(self, path: Path, mark: str) -> "Ended":
        """A copy's path differs at each run, and results must not."""
        stdout, stderr = (each.replace(bytes(path), mark.encode()) for each in (self.stdout, self.stderr))
        return Ended(status=self.status, stdout=stdout, stderr=stderr, seconds=self.seconds)


def run_command(arguments: Sequence[str], limit: float, folder: Path | None = None) -> Ended:
    """Raises ScorerError where the project is at fault, and UsageError where the machine is."""
    # Files rather than pipes, which a process left in the background would hold open.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        started = time.monotonic()
        try:
            process = subprocess.Popen(
                resolved(arguments, folder),
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        except OSError as error:
            fault = ScorerError if is_in_project(arguments[0]) else UsageError
            raise fault(f"cannot start '{arguments[0]}': {error.strerror}") from None
        try:
            status = _wait(process, started + limit, (stdout, stderr))
        finally:
            _stop_group(process)
        seconds = time.monotonic() - started
        ended = Ended(status=status, stdout=_kept(stdout), stderr=_kept(stderr), seconds=seconds)
    if status == _NOT_FOUND and (program := missing_program(arguments, ended.stderr)):
        raise UsageError(f"cannot start '{program}', which '{arguments[0]}' needs: it was not found")
    return ended


def _wait(process: subprocess.Popen[bytes], deadline: float, streams: Sequence[IO[bytes]]) -> int | None:
    while time.monotonic() < deadline:
        raise_if_interrupted()
        if any(os.fstat(each.fileno()).st_size > MOST_WRITTEN for each in streams):
            raise ScorerError(f"stopped after printing more than {MOST_WRITTEN // 1_000_000} MB")
        with contextlib.suppress(subprocess.TimeoutExpired):
            return process.wait(_POLL_SECONDS)
    return None


def _kept(stream: IO[bytes]) -> bytes:
    """All of it, or else its two ends."""
    size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    if size <= MOST_KEPT:
        return stream.read(size)
    end = MOST_KEPT // 64
    head = stream.read(end)
    stream.seek(size - end)
    return head + f"\n[{size - 2 * end} bytes left out]\n".encode() + stream.read(end)


def _stop_group(process: subprocess.Popen[bytes]) -> None:
    """Also after a normal end: a straggler could write a report during the next mutant's run."""
    if sys.platform != "win32":
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
