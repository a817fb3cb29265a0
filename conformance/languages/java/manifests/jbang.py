"""JBang scripts: Java files that name their own dependencies and sources in comments."""

import posixpath
import re
from collections.abc import Iterator

from conformance.model.facts import Dependency, Unknown
from conformance.source.files import SourceFile
from conformance.source.tree import Tree

_MARK = re.compile(r"^//(?:DEPS|SOURCES)[ \t]|\A///?usr/bin/env jbang", re.MULTILINE)
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def is_script(file: SourceFile) -> bool:
    return bool(_MARK.search(file.text))


def _entries(file: SourceFile, directive: str) -> Iterator[tuple[str, int, int]]:
    """Each entry of a directive, with the offsets of what to delete to remove it."""
    for line in re.finditer(rf"(?m)^//{directive}[ \t]+(.*?)(?: // .*)?$", file.text):
        entries = list(re.finditer(r"[^\s,;]+", line[1]))
        for entry in entries:
            start = line.start(1) + entry.start()
            yield (entry[0], *line.span()) if len(entries) == 1 else (entry[0], start, start + len(entry[0]))


def _named(tree: Tree, file: SourceFile, entry: str) -> list[SourceFile]:
    path = posixpath.normpath(posixpath.join(posixpath.dirname(file.name), entry))
    parts = re.split(r"(\*\*/?|[*?])", path)
    if len(parts) == 1 or len(parts) > 9:
        return [tree.files[path]] if path in tree.files else []
    pattern = re.compile("".join(_WILDCARDS.get(part) or re.escape(part) for part in parts))
    return [each for each in tree.ending(".java") if pattern.fullmatch(each.name)]


def sources(tree: Tree, script: SourceFile) -> list[SourceFile]:
    """The script, then the files that it brings in, however indirectly."""
    found = [script]
    for file in found:
        for entry, _, _ in _entries(file, "SOURCES"):
            found += [each for each in _named(tree, file, entry) if each not in found]
    return found


def declared(tree: Tree, script: SourceFile, wanted: re.Pattern[str]) -> tuple[Dependency, ...] | Unknown:
    found, doubts = [], []
    for file in sources(tree, script):
        doubts += [
            f"//SOURCES {each}" for each, _, _ in _entries(file, "SOURCES") if not _named(tree, file, each)
        ]
        for entry, start, end in _entries(file, "DEPS"):
            group, artifact, version = (*entry.split(":", 2), "", "")[:3]
            name = f"{group}:{artifact}"
            if not artifact or "$" in name or "/" in name:
                doubts.append(f"//DEPS {entry}")
            elif wanted.fullmatch(name) and not version.endswith("@pom"):
                found.append(Dependency(name=name, version=version, location=file.span(start, end)))
    return tuple(found) if found or not doubts else Unknown(doubts[0])
