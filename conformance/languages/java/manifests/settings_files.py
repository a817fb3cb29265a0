"""The entries of an `application.*` file, in either format."""

import posixpath
import re
from collections.abc import Iterator

from msgspec import Struct

from conformance.model.spans import Span
from conformance.source.files import SourceFile
from conformance.source.yaml_values import UnreadableYaml, yaml_documents

FILTERED = re.compile(r"@[\w.-]+@")  # Maven fills it in as it copies the file
_AT = "\ue000"  # stands for the @ of such a placeholder, with which no YAML value may begin
_PROPERTY = re.compile(r"((?:%[\w,-]+\.)?[\w.-]+)\s*[=:]\s*(.*)")
_ON_PROFILE = ("spring.config.activate.on-profile", "spring.profiles")

_Document = list[tuple[str, str, int]]  # keys, values and their lines


class Entry(Struct, frozen=True):
    key: str
    value: str
    profile: str  # the one that it needs, if any
    inline: bool  # the profile is written before the key, as Quarkus does
    location: Span


def entries_of(file: SourceFile) -> list[Entry] | None:
    """None when the file cannot be read."""
    try:
        documents = _properties(file) if file.name.endswith(".properties") else _yaml(file)
    except UnreadableYaml:
        return None
    return [entry for document in documents for entry in _entries(file, document)]


def _entries(file: SourceFile, document: _Document) -> Iterator[Entry]:
    profile = next(
        (value or "?" for key, value, _ in document if key in _ON_PROFILE),
        posixpath.basename(file.name).partition(".")[0].partition("-")[2],
    )
    for written, value, line in document:
        inline, _, key = written[1:].partition(".") if written.startswith("%") else ("", "", written)
        location = Span(file.path, line, 1, line, len(file.line(line)) + 1)
        yield Entry(key, value, inline or profile, bool(inline), location)


def _properties(file: SourceFile) -> list[_Document]:
    documents: list[_Document] = [[]]
    for number, line in enumerate(file.lines, 1):
        if line.rstrip() in ("---", "#---"):
            documents.append([])
        elif entry := _PROPERTY.fullmatch(line.strip()):
            documents[-1].append((entry[1], entry[2], number))
    return documents


def _yaml(file: SourceFile) -> list[_Document]:
    text = FILTERED.sub(lambda placeholder: _AT + placeholder[0][1:], file.text)
    return [
        [(".".join(it.keys), it.text.replace(_AT, "@"), file.span(it.start, it.end).line) for it in document]
        for document in yaml_documents(text)
    ]
