"""Comments that accept a finding: `mcp-conformance: ignore[rule-id] the reason`."""

import re
from collections.abc import Iterator

from msgspec import Struct

from conformance import languages
from conformance.checking.path_ignores import can_be_waived
from conformance.checking.settings import Settings
from conformance.checking.translation import Words
from conformance.model import subjects
from conformance.model.errors import unknown_choice
from conformance.model.facts import Server
from conformance.model.regexes import regex
from conformance.model.results import Finding, Notice, Waived
from conformance.model.spans import Span
from conformance.source.files import SourceFile
from conformance.source.tree import Tree

_MARKER = "mcp-conformance:"
# At the start of a comment, or after another tool's directive. Prose that mentions it is not one.
_DIRECTIVE = regex(rf"(?:#|//|/\*|^[ \t]*\*)[ \t*]*{_MARKER}[ \t]*(.*?)[ \t]*(?:\*/)?$", re.MULTILINE)
_FORM = regex(r"ignore(?P<file>-file)?\[(?P<rules>[^\]]*)\][\s:—-]*(?P<reason>.*)")


class Suppression(Struct, frozen=True):
    rule: str
    reason: str
    location: Span
    line: int | None  # the line of code that it is about; None for the whole file


def waivable(rule: str, settings: Settings) -> bool:
    return can_be_waived(settings.rules[rule])


class Suppressions:
    """Those of one run. It remembers which were used."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._say = Words(settings.lang)
        self._by_path: dict[str, list[Suppression]] = {}
        self._malformed: list[Notice] = []
        self._asked_about: set[str] = set()
        self._used: set[Suppression] = set()

    def read(self, tree: Tree) -> None:
        for file in tree.ending(*languages.SUFFIXES):
            if tree.in_focus(file.name):
                self._asked_about.add(file.path)
                self._in(tree, file.path)

    def waive(self, finding: Finding, server: Server, tree: Tree) -> Waived | None:
        places = [finding.location, finding.subject.location, *_declaration(finding, server)]
        matching = [
            each
            for place in places
            for each in self._in(tree, place.path)
            if each.rule == finding.rule and each.line in (None, place.line)
        ]
        self._used.update(matching)
        return Waived(finding, "comment", matching[0].reason) if matching else None

    def notices(self) -> list[Notice]:
        unused = [
            self._unused(each) for found in self._by_path.values() for each in found if each not in self._used
        ]
        notices = (each for each in (*self._malformed, *unused) if each.location.path in self._asked_about)
        return sorted(notices, key=lambda notice: notice.location)

    def refuted(self) -> frozenset[Notice]:
        """What another path, which shares a file, must not say of the suppressions that were used here."""
        return frozenset(map(self._unused, self._used))

    def _unused(self, each: Suppression) -> Notice:
        message = self._say("this suppression of {rule} matches no finding", rule=each.rule)
        return Notice("unused-suppression", message, each.location)

    def _in(self, tree: Tree, path: str) -> list[Suppression]:
        if not self._settings.suppressions or not languages.is_source(path):
            return []
        if path not in self._by_path:
            try:
                self._by_path[path] = list(self._parse(tree.at(path)))
            except KeyError:  # a folder with the name of a source
                return []
        return self._by_path[path]

    def _parse(self, file: SourceFile) -> Iterator[Suppression]:
        if _MARKER not in file.text:
            return
        spans = languages.comments(file)
        code = _lines_of_code(file, spans)
        for span in spans:
            for directive in _DIRECTIVE.finditer(file.excerpt(span)):
                line = next((number for number in code if number >= span.line), 0)
                yield from self._directive(directive[1], span, line)

    def _directive(self, text: str, span: Span, line: int) -> Iterator[Suppression]:
        form = _FORM.fullmatch(text)
        if form is None or not (rules := form["rules"].replace(",", " ").split()):
            self._refuse(
                self._say("a suppression is written 'mcp-conformance: ignore[rule-id] reason'"), span
            )
            return
        if not any(map(str.isalnum, form["reason"])):
            self._refuse(self._say("this suppression gives no reason"), span)
            return
        known = [*self._settings.rules, *self._settings.inactive]
        for rule in dict.fromkeys(rules):
            if rule not in known:
                self._refuse(unknown_choice("rule", rule, known), span)
            elif rule not in self._settings.rules:
                continue
            elif waivable(rule, self._settings):
                yield Suppression(rule, form["reason"], span, None if form["file"] else line)
            else:
                self._refuse(self._say("a finding of {rule} cannot be suppressed", rule=rule), span)

    def _refuse(self, message: str, span: Span) -> None:
        self._malformed.append(Notice("malformed-suppression", message, span))


def _lines_of_code(file: SourceFile, comments: list[Span]) -> list[int]:
    characters = list(file.text)
    for start, end in map(file.offsets, comments):
        characters[start:end] = re.sub(r".", " ", file.text[start:end])
    return [number for number, line in enumerate("".join(characters).split("\n"), 1) if line.strip()]


def _declaration(finding: Finding, server: Server) -> Iterator[Span]:
    """A comment on a declaration, or on its handler, covers its texts and its arguments."""
    if primitive := subjects.primitive_of(finding.subject, server):
        yield primitive.declaration
        if primitive.handler:
            yield primitive.handler.location
