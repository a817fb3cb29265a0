"""The findings that are to be mended."""

from collections.abc import Callable, Collection, Iterable, Iterator

from conformance.model.results import Finding
from conformance.source import disk


class Wanted(Collection[Finding]):
    """Notes which files it is asked about, so that a project's stored fixes outlive changes to others."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self._by_path: dict[str, dict[Finding, None]] = {}
        for found in findings:
            self._by_path.setdefault(found.location.path, {})[found] = None
        self._digests: dict[str, bytes] = {}

    def inputs(self) -> dict[str, Callable[..., object]]:
        """For the cache to ask the same questions again."""
        return {"wanted": self._digest, "wanted-paths": self._paths}

    def fails_in(self, path: str) -> bool:
        return any(found.status == "fail" for found in self._at(path))

    def _digest(self, path: str) -> bytes:
        """Of the findings in one file."""
        if path not in self._digests:
            self._digests[path] = disk.digest_of(self._by_path.get(path))
        return self._digests[path]

    def _at(self, path: str) -> Collection[Finding]:
        disk.note(("wanted", path), self._digest(path))
        return self._by_path.get(path, ())

    def __contains__(self, found: object) -> bool:
        return isinstance(found, Finding) and found in self._at(found.location.path)

    def __iter__(self) -> Iterator[Finding]:
        disk.note(("wanted-paths",), self._paths())
        return (found for path in self._by_path for found in self._at(path))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _paths(self) -> list[str]:
        return list(self._by_path)
