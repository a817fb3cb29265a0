"""Finds the projects that depend on an MCP SDK whose servers are not read. unread.toml lists those SDKs."""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase, translate
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from conformance.languages.record import Language
from conformance.model.spans import Span
from conformance.source.files import SourceFile
from conformance.source.records import Record, load_record
from conformance.source.tree import Tree

_QUOTED_KEY = r'^[ \t]*"?([\w@/.-]+)"?[ \t]*[:=]|[{,]\s*"([\w@/.-]+)"\s*:'


class UnreadSdk(Struct, frozen=True):
    language: str
    package: str
    location: Span  # in the manifest


class _Ecosystem(Record, frozen=True):
    language: str
    manifests: tuple[str, ...]
    packages: tuple[str, ...]
    syntax: Literal["json", "toml"] | None = None
    tables: tuple[str, ...] = ()
    renamed_by: str = ""  # the key that gives the real name of a dependency
    declaration: str = _QUOTED_KEY  # the default serves for JSON or TOML that does not parse
    comments: str = "(?!)"

    def sdk_in(self, file: SourceFile) -> UnreadSdk | None:
        text = re.sub(self.comments, lambda it: re.sub(".", " ", it[0]), file.text, flags=re.MULTILINE)
        for name, start, end in self._dependencies(text):
            if any(re.fullmatch(each, name, re.IGNORECASE) for each in self.packages):
                return UnreadSdk(self.language, name, file.span(start, end))
        return None

    def _dependencies(self, text: str) -> Iterator[tuple[str, int, int]]:
        """Each name, with the offsets of the place where it is written."""
        if (document := self._parsed(text)) is None:
            for found in re.finditer(self.declaration, text, re.MULTILINE):
                yield ":".join(filter(None, found.groups())), *found.span(found.lastindex or 0)
            return
        for table in (it for path in self.tables for it in _tables_at(document, path.split("."))):
            for key, value in table.items():
                name = str(value.get(self.renamed_by, key) if isinstance(value, dict) else key)
                written = re.search(rf"(?<![\w/-]){re.escape(name)}(?![\w/-])", text)
                yield name, *(written.span() if written else (0, 0))

    def _parsed(self, text: str) -> object:
        try:
            return self.syntax and (json.loads(text) if self.syntax == "json" else tomllib.loads(text))
        except (ValueError, RecursionError):
            return None


class _Table(Record, frozen=True):
    ecosystems: tuple[_Ecosystem, ...]


def _tables_at(node: object, path: list[str]) -> Iterator[dict[str, object]]:
    if isinstance(node, dict) and not path:
        yield node
    elif isinstance(node, dict):
        for key, value in node.items():
            if path[0] in (key, "*"):
                yield from _tables_at(value, path[1:])


@cache
def _ecosystems() -> tuple[_Ecosystem, ...]:
    return load_record(Path(__file__).with_suffix(".toml"), _Table).ecosystems


@cache
def manifest_names() -> re.Pattern[str]:
    return re.compile("|".join(translate(name) for each in _ecosystems() for name in each.manifests))


def _declared(file: SourceFile, is_read: bool, languages: Sequence[Language]) -> Iterator[UnreadSdk]:
    name = file.name.rpartition("/")[2]
    left_out = [sdk for each in languages if name in each.manifests and not is_read for sdk in each.sdks]
    for row in _ecosystems():
        if any(fnmatchcase(name, each) for each in row.manifests) and (
            sdk := replace(row, packages=(*row.packages, *map(re.escape, left_out))).sdk_in(file)
        ):
            yield sdk


def declared_sdks(tree: Tree, languages: Sequence[Language]) -> list[UnreadSdk]:
    """A language's own SDKs count in the projects where that language is not read."""
    return [sdk for file in tree.noted for sdk in _declared(file, file.name in tree.selected, languages)]
