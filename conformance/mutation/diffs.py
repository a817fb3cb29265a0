"""A unified diff, from the edited lines alone: its cost does not grow with the file."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from conformance.model.spans import Edit
from conformance.source.files import SourceFile

_Change = tuple[int, int, list[str]]  # the lines from one index to another, and those that replace them


def unified_diff(file: SourceFile, edits: Iterable[Edit]) -> Iterator[str]:
    """With one line of context."""
    hunks: list[list[_Change]] = []
    for change in (it for near in _neighbours(edits) for it in _changes(file, near)):
        if hunks and change[0] - hunks[-1][-1][1] <= 2:
            hunks[-1].append(change)
        else:
            hunks.append([change])
    if hunks:
        yield from (f"--- {file.path}", f"+++ {file.path}")
    growth = 0
    for hunk in hunks:
        first, last = max(hunk[0][0] - 1, 0), min(hunk[-1][1] + 1, len(file.lines))
        gain = sum(len(new) - (end - start) for start, end, new in hunk)
        yield f"@@ -{_range(first, last - first)} +{_range(first + growth, last - first + gain)} @@"
        growth += gain
        for start, end, new in [*hunk, (last, last, [])]:
            yield from (f" {line}" for line in file.lines[first:start])
            yield from (f"-{line}" for line in file.lines[start:end])
            yield from (f"+{line}" for line in new)
            first = end


def _neighbours(edits: Iterable[Edit]) -> list[list[Edit]]:
    groups: list[list[Edit]] = []
    for edit in sorted(edits, key=lambda edit: edit.span):
        if groups and edit.span.line <= groups[-1][-1].span.end_line + 1:
            groups[-1].append(edit)
        else:
            groups.append([edit])
    return groups


def _changes(file: SourceFile, edits: list[Edit]) -> Iterator[_Change]:
    first, last = edits[0].span, edits[-1].span
    done, text = file.offsets(first)[0] - first.column + 1, ""
    for edit in edits:
        start, end = file.offsets(edit.span)
        text, done = text + file.text[done:start] + edit.text, end
    new = (text + file.line(last.end_line)[last.end_column - 1 :]).split("\n")
    above = first.line - 1
    matcher = SequenceMatcher(None, file.lines[above : last.end_line], new)
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        if tag != "equal":
            yield above + start, above + end, new[new_start:new_end]


def _range(start: int, length: int) -> str:
    return str(start + 1) if length == 1 else f"{start + bool(length)},{length}"
