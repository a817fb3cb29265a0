"""Tells the reports that a run wrote from those that were already there, without deleting any."""

import glob
import stat
import time
from collections.abc import Sequence
from pathlib import Path

from conformance.model.scorer import ScorerError
from conformance.mutation.outside.process import MOST_KEPT

_SECOND = 10**9
# How long a file system's clock may stand still, in nanoseconds.
_FINE_TICK, _COARSE_TICK = _SECOND // 50, 2 * _SECOND

_Stamp = tuple[int, int, int, int]


class ReportWatch:
    """To be made just before the run."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._patterns = patterns
        self._before = self._stamps()
        time.sleep(max((_until_next_tick(stamp[0]) for stamp in self._before.values()), default=0))

    def fresh(self) -> dict[str, bytes]:
        """The content of each report written since, under a file name of its own."""
        reports: dict[str, bytes] = {}
        size = 0
        for path, stamp in sorted(self._stamps().items()):
            if self._before.get(path) == stamp:
                continue
            if (size := size + stamp[2]) > MOST_KEPT:
                raise ScorerError(f"its reports hold more than {MOST_KEPT // 1_000_000} MB")
            name = f"{len(reports)}/{path.name}" if path.name in reports else path.name
            try:
                reports[name] = path.read_bytes()
            except OSError as error:
                raise ScorerError(f"{path.name}: {error.strerror}") from None
        return reports

    def _stamps(self) -> dict[Path, _Stamp]:
        stamps = {}
        for pattern in self._patterns:
            for found in glob.glob(pattern, recursive=True):  # noqa: PTH207  (patterns may be absolute)
                path = Path(found).absolute()
                try:
                    status = path.stat()
                except OSError:  # a dangling link
                    continue
                if stat.S_ISREG(status.st_mode):
                    stamps[path] = (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)
        return stamps


def _until_next_tick(written: int) -> float:
    """Seconds to wait, so that a report written again cannot bear the same time."""
    tick = _FINE_TICK if written % _SECOND else _COARSE_TICK
    age = time.time_ns() - written
    return (tick - age) / _SECOND if 0 <= age < tick else 0
