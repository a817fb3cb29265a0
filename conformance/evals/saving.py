"""Saves a run of a suite as it goes, and tells an interrupted run from a finished one."""

import threading
from collections.abc import Iterable

import msgspec

from conformance.evals.results import Results
from conformance.llm.journal import Journal, digest

# The model gave no answer, and may give one next time.
_WORTH_RETRYING = ("url", "model", "key", "quota", "server", "timeout", "malformed")


class _Round(msgspec.Struct, frozen=True):
    number: int = 0
    finished: bool = False


class SavedRun:
    """Each case is asked in rounds, and only the replies of its last round are replayed.

    Rounds are kept by case, so that finishing one case loses nothing of a larger, interrupted run.
    With `renews`, a case whose round is finished starts another.
    """

    def __init__(self, journal: Journal, *, renews: bool) -> None:
        self.journal = journal
        self.replays = 0
        self._renews = renews
        self._lock = threading.Lock()
        try:
            self._rounds = msgspec.convert(journal.get("rounds", "cases"), dict[str, _Round])
        except msgspec.ValidationError:
            self._rounds = {}

    def start(self, cases: Iterable[tuple[str, str, str]]) -> None:
        """Each is the name of a model, of a track and of a case."""
        for key in (digest(*each) for each in cases):
            last = self._rounds.get(key, _Round())
            self._rounds[key] = _Round(last.number + 1) if self._renews and last.finished else last
        self.journal.put("rounds", "cases", self._rounds)

    def scope(self, model: str, track: str, case: str) -> str:
        number = self._rounds[digest(model, track, case)].number
        return digest(track, case, number) if number else digest(track, case)

    def count_replays(self, number: int) -> None:
        with self._lock:
            self.replays += number

    def finish(self, results: Results) -> None:
        """Once they are reported. While a request is left to retry, the run stays open."""
        if any(each.error_kind in _WORTH_RETRYING for case in results.cases for each in case.repeats):
            return
        for key in (digest(case.model, case.track, case.case) for case in results.cases):
            self._rounds[key] = _Round(self._rounds[key].number, finished=True)
        self.journal.put("rounds", "cases", self._rounds)

    @property
    def notes(self) -> list[str]:
        """Counted in replies, since a server may report no tokens."""
        if not self.replays:
            return []
        tokens = self.journal.replayed.input_tokens + self.journal.replayed.output_tokens
        replies = "1 reply" if self.replays == 1 else f"{self.replays:,} replies"
        return [f"{tokens:,} tokens were replayed from {self.journal.folder}: {replies}, not asked again"]
