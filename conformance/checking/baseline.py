"""A file of accepted findings. It holds no line number, and its paths start from its own folder."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from hashlib import sha256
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
from conformance.source.paths import relative_path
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
    line_hashes: tuple[str, ...] = ()  # of the text of their lines: these tell a new one from them


class BaselineFile(Struct, frozen=True, forbid_unknown_fields=True):
    """Findings that a project has accepted."""

    schema_version: Literal[1]
    findings: tuple[Entry, ...]


def is_baseline(path: Path) -> bool:
    """By its keys alone: one that is of a later version, or has a bad entry, is still the user's."""
    try:
        document = json.loads(read_whole(path))
    except (OSError, ValueError, RecursionError):
        return False
    return isinstance(document, dict) and document.keys() == set(BaselineFile.__struct_fields__)


def _line_hash(finding: Finding) -> str:
    text = finding.source_line + finding.next_lines
    return sha256("".join(text.split()).encode(errors="replace")).hexdigest()[:8]


class Baseline:
    """Each entry waives as many findings as it counts."""

    def __init__(self, path: Path, entries: Iterable[Entry] = ()) -> None:
        self._path = path
        self._folder = os.path.realpath(path.parent)
        self._left: Counter[Entry] = Counter()
        self._hashes: defaultdict[Entry, Counter[str]] = defaultdict(Counter)
        self._reserved: Counter[tuple[Entry, str]] = Counter()
        for entry in entries:
            alike = replace(entry, count=1, line_hashes=())
            self._left[alike] += entry.count
            self._hashes[alike].update(entry.line_hashes)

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

    def reserve(self, findings: Iterable[Finding], settings: Settings) -> None:
        """Findings on the lines that were accepted are served first, so that a new line takes the blame."""
        for finding in findings:
            entry, line = self._entry(finding), _line_hash(finding)
            unclaimed = self._hashes[entry][line] > self._reserved[entry, line]
            if unclaimed and self._left[entry] and waivable(finding.rule, settings):
                self._left[entry] -= 1
                self._reserved[entry, line] += 1

    def waive(self, finding: Finding, settings: Settings) -> Waived | None:
        entry, line = self._entry(finding), _line_hash(finding)
        if self._reserved[entry, line]:
            self._reserved[entry, line] -= 1
        elif self._left[entry] and waivable(finding.rule, settings):
            self._left[entry] -= 1
        else:
            return None
        return Waived(finding, "baseline")

    def notices(self, trees: Iterable[Tree], settings: Settings) -> list[Notice]:
        """The entries that are left, of those that this run could have met."""
        return [
            Notice(
                "stale-baseline",
                Words(settings.lang)(_STALE, rule=entry.rule, what=f"{entry.path} {entry.subject}".strip()),
                Span(relative_path(self._path)),
            )
            for entry in self._within(trees, settings)
        ]

    def forget(self, trees: Iterable[Tree], settings: Settings) -> None:
        """Keeps the entries of other paths and other rules."""
        for entry in self._within(trees, settings):
            del self._left[entry]
            self._hashes.pop(entry, None)

    def accept(self, findings: Iterable[Finding], settings: Settings) -> None:
        lines: defaultdict[Entry, Counter[str]] = defaultdict(Counter)
        for found in findings:
            if waivable(found.rule, settings):
                lines[self._entry(found)][_line_hash(found)] += 1
        for entry, hashes in lines.items():
            self._left[entry] = max(self._left[entry], hashes.total())
            self._hashes[entry] |= hashes

    def text(self) -> str:
        entries = tuple(
            replace(entry, count=count, line_hashes=tuple(sorted(self._hashes[entry].elements())))
            for entry, count in sorted((+self._left).items())
        )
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
        path = relative_path(os.path.realpath(finding.location.path), self._folder)
        callee = finding.call_path[-1].name if finding.call_path else ""
        return Entry(path, finding.rule, subject, finding.status, callee)
