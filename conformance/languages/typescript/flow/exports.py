"""What a module exports under a name, as an ES module or as CommonJS."""

import re
from collections.abc import Iterator

from conformance.languages.typescript.flow.scopes import (
    Binding,
    arguments_of,
    descendants,
    key_of,
    part,
    scopes_of,
)
from conformance.languages.typescript.syntax.parsing import Node, children, text_of
from conformance.source.files import SourceFile

_MEMBER = re.compile(r"(?:module\.)?exports\.([\w$]+)")
_COPIES_ALL = re.compile(r"(?:\w+\.)?__exportStar")


class Exports:
    def __init__(self, file: SourceFile) -> None:
        self._scopes = scopes_of(file)
        self.own: dict[str, Binding | Node] = {}
        self.forwarded: dict[str, tuple[str, tuple[str, ...]]] = {}  # a specifier, and the members taken
        self.stars: list[str] = []
        self.whole: Node | None = None  # what `module.exports` is set to
        for statement in children(self._scopes.root):
            if statement.type == "export_statement":
                self._export(statement)
            elif statement.type == "expression_statement" and b"exports" in (statement.text or b""):
                for each in children(statement):
                    self._common(each)

    def _export(self, statement: Node) -> None:
        table, source = self._scopes.table(self._scopes.root), key_of(part(statement, "source"))
        if value := part(statement, "declaration", "value"):
            if any(it.type == "default" for it in statement.children):
                self.own["default"] = value
            else:
                names = (text_of(part(it, "name")) for it in (value, *children(value)))
                self.own.update((it, table[it]) for it in names if it in table)
            return
        clauses = [it for it in children(statement) if it.type in ("export_clause", "namespace_export")]
        self.stars += [source] if source and not clauses else []
        for each in (it for clause in clauses for it in children(clause)):
            name, shown = key_of(part(each, "name")), key_of(part(each, "alias", "name") or each)
            if source:
                self.forwarded[shown] = (source, (name,) if name else ())
            elif name in table:
                self.own[shown] = table[name]

    def _common(self, node: Node) -> None:
        called, given = text_of(part(node, "function")), arguments_of(node)
        if node.type == "assignment_expression" and (value := part(node, "right")):
            target = text_of(part(node, "left"))
            if target == "module.exports":
                self.whole = value
            elif match := _MEMBER.fullmatch(target):
                self.own[match[1]] = value
        elif called == "Object.defineProperty" and len(given) == 3:
            self.own.update((key_of(given[1]), it) for it in _got(given[2]))
        elif _COPIES_ALL.fullmatch(called) and given:
            self.stars += map(key_of, arguments_of(given[0]))


def _got(descriptor: Node) -> Iterator[Node]:
    for body in filter(None, (part(part(it, "value") or it, "body") for it in children(descriptor))):
        yield from (
            it for each in descendants(body) if each.type == "return_statement" for it in children(each)
        )
