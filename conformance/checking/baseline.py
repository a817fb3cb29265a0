"""A file of accepted findings. It holds no line number, and its paths start from its own folder."""

import json
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from conformance.checking.settings import Settings
from conformance.checking.suppressions import waivable
from conformance.checking.translation import Words
from conformance.model.errors import UsageError
from conformance.model.results import Finding, Notice, Waived
from conformance.model.spans import Span
from conformance.source.files import read_whole
from conformance.source.records import convert
from conformance.source.tree import Tree

SCHEMA_VERSION = 1
_STALE = "the baseline accepts a finding of {rule} that is gone: {what}"


class Entry(Struct, frozen=True, order=True, forbid_unknown_fields=True):
    """Findings that look alike."""

    path: str
    rule: str
    subject: str
    status: Literal["fail", "unknown"]
    callee: str = ""  # the end of the call path
    count: Annotated[int, Meta(ge=1)] = 1


class BaselineFile(Struct, frozen=True, forbid_unknown_fields=True):
    """Findings that a project has accepted."""

    schema_version: Literal[1]
    findings: tuple[Entry, ...]


class Baseline:
    """Each entry waives as many findings as it counts."""

    def __init__(self, path: Path, entries: Iterable[Entry] = ()) -> None:
        self._path = path
        self._folder = os.path.realpath(path.parent)
        self._left: Counter[Entry] = Counter()
        for entry in entries:
            self._left[replace(entry, count=1)] += entry.count

    @classmethod
    def load(cls, path: Path) -> "Baseline":
        try:
            document = json.loads(read_whole(path))
        except OSError as error:
            raise UsageError(f"{path}: {error.strerror}; --write-baseline makes a baseline") from None
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{path}: not a baseline: {error}") from None
        if isinstance(document, dict) and (version := document.get("schema_version", 1)) != SCHEMA_VERSION:
            raise UsageError(f"{path}: schema_version {version!r} is not supported; this release reads 1")
        return cls(path, convert(document, BaselineFile, f"{path}: not a baseline").findings)

    def waive(self, finding: Finding, settings: Settings) -> Waived | None:
        entry = self._entry(finding)
        if not self._left[entry] or not waivable(finding.rule, settings):
            return None
        self._left[entry] -= 1
        return Waived(finding, "baseline")

    def notices(self, trees: Iterable[Tree], settings: Settings) -> list[Notice]:
        """The entries that are left, of those that this run could have met."""
        return [
            Notice(
                "stale-baseline",
                Words(settings.lang)(_STALE, rule=entry.rule, what=f"{entry.path} {entry.subject}".strip()),
                Span(Path(os.path.relpath(self._path)).as_posix()),
            )
            for entry in self._within(trees, settings)
        ]

    def forget(self, trees: Iterable[Tree], settings: Settings) -> None:
        """Keeps the entries of other paths and other rules."""
        for entry in self._within(trees, settings):
            del self._left[entry]

    def accept(self, findings: Iterable[Finding], settings: Settings) -> None:
        entries = Counter(self._entry(found) for found in findings if waivable(found.rule, settings))
        self._left |= entries

    def text(self) -> str:
        entries = tuple(replace(entry, count=count) for entry, count in sorted((+self._left).items()))
        return json.dumps(msgspec.to_builtins(BaselineFile(1, entries)), indent=2) + "\n"

    def _within(self, trees: Iterable[Tree], settings: Settings) -> list[Entry]:
        apart = [os.path.realpath(folder) for folder in settings.skips.apart]
        asked = set(map(os.path.realpath, {(tree.root or Path()) / tree.focus for tree in trees}))
        return [
            entry
            for entry in sorted(+self._left)
            if entry.rule not in settings.inactive
            and any(map(self._file(entry).is_relative_to, asked))
            and not any(map(self._file(entry).is_relative_to, apart))
        ]

    def _file(self, entry: Entry) -> Path:
        return Path(os.path.normpath(Path(self._folder, entry.path)))

    def _entry(self, finding: Finding) -> Entry:
        # The label of a file or of a server may depend on the working folder, or on the name of a checkout.
        subject = "" if finding.subject.kind in ("file", "server") else finding.subject.label
        path = os.path.relpath(os.path.realpath(finding.location.path), self._folder)
        callee = finding.call_path[-1].name if finding.call_path else ""
        return Entry(Path(path).as_posix(), finding.rule, subject, finding.status, callee)
