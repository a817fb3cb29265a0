"""What is compared between the unchanged sources and a shared copy."""

from collections import Counter, defaultdict

from conformance.model import subjects
from conformance.model.scorer import Alarm
from conformance.mutation.rule_scorer import Examination

Key = tuple[int | None, str | None]  # a server's rank, and a subject's key

# The fields of a primitive or an argument that a client is served.
_SERVED = (
    *("name", "description", "title", "uri", "annotations", "icons", "meta"),
    *("schema", "input_schema", "schema_extras", "output_schema"),
)


class Snapshot:
    """It holds no code and no parse, so it can be sent to a worker."""

    def __init__(self, seen: Examination) -> None:
        self.alarms = Counter(seen.scoring.alarms)
        self.passed = seen.scoring.passed
        self.server_files = {server.location.path for server in seen.reading.servers}
        self.lines: dict[Alarm, Counter[str]] = defaultdict(Counter)  # of source, that each alarm points at
        for alarm, found in seen.findings:
            self.lines[alarm][found.source_line] += 1
        self.labels: dict[Key, str] = {}
        self._parts: dict[Key, object] = {}
        for rank, server in enumerate(seen.reading.servers):
            for subject, part in subjects.declared(server):
                self.labels[rank, subject.key], self._parts[rank, subject.key] = subject.label, part

    def served(self, key: Key, *, but: str) -> list[object]:
        """All that clients are told of a subject, but for one field."""
        return [getattr(self._parts.get(key), field, None) for field in _SERVED if field != but]
