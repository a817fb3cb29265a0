"""The fixes, as they are written in TypeScript, JavaScript and package.json."""

import re
from collections.abc import Iterator

from conformance.edit.editor import DoesNotFit
from conformance.edit.mending import spelled
from conformance.languages.typescript.editing.nodes import (
    ancestors,
    as_code,
    descendants,
    field,
    function_at,
    node_at,
)
from conformance.languages.typescript.editing.signatures import schemas_for
from conformance.languages.typescript.syntax.parsing import Node, parse, span_of, text_of, unescaped
from conformance.model.facts import Argument, Dependency
from conformance.model.spans import Edit, Span
from conformance.source.files import SourceFile

# The two halves of a surrogate pair are one character.
_ESCAPE = (
    r"\\(?:u[dD][89abAB][0-9a-fA-F]{2}\\u[0-9a-fA-F]{4}|u[0-9a-fA-F]{4}|u\{[0-9a-fA-F]+\}"
    r"|x[0-9a-fA-F]{2}|[\\0bfnrtv])"
)
_TO_STANDARD_ERROR = {
    "console.log": "console.error",
    "console.info": "console.error",
    "console.debug": "console.error",
    "process.stdout.write": "process.stderr.write",
}
_PARAM = r"@param\s+(?:\{.*?\}\s+)?\[?(?:[\w$]+\.)?%s(?:=[^\]]*)?\]?\s+(?:-\s+)?(.*?)(?=\s@\w|\Z)"


class TypeScriptMender:
    def __init__(self, file: SourceFile) -> None:
        self._file = file

    def literal(self, text: str) -> str:
        return as_code(text)

    def documented(self, handler: Span, parameter: str) -> str:
        """The JSDoc of its entry in the schema, or else its `@param`."""
        function = function_at(self._file, handler)
        entry = schemas_for(function).get(parameter)
        if entry and (own := re.split(r"(?:^|\s)@\w", _jsdoc(entry))[0]):
            return own
        found = (re.search(_PARAM % re.escape(parameter), _jsdoc(each)) for each in _holders(function))
        return next((each[1] for each in found if each), "")

    def describe(self, handler: Span, argument: Argument, text: str) -> list[Edit]:
        slot = argument.description_slot
        if slot is None or slot.form not in ("absent", "literal") or slot.span.path != self._file.path:
            raise DoesNotFit
        return [slot.write(self.literal(text))]

    def to_standard_error(self, call: Span) -> list[Edit]:
        node = node_at(self._file, call)
        callee = field(node, "function") if node.type == "call_expression" else node
        if text_of(callee) not in _TO_STANDARD_ERROR or self._declares(text_of(callee).partition(".")[0]):
            raise DoesNotFit
        return [Edit(span_of(self._file, callee), _TO_STANDARD_ERROR[text_of(callee)])]

    def characters(self, span: Span) -> list[tuple[str, Span]]:
        return spelled(self._file, span, _ESCAPE, unescaped)

    def keep_below(self, dependency: Dependency, release: str) -> Edit:
        bound = "<" + re.sub(r"(?:\.0)*(?:-.*)?$", "", release, count=1)
        entry = re.compile(rf'"{re.escape(dependency.name)}"\s*:\s*"([^"]*)"')
        found = entry.search(self._file.text, *self._file.offsets(dependency.location))
        # Alternatives, hyphen ranges, tags and links have no one place for a bound.
        if not found or not re.fullmatch(r"\*|x|latest|(?:[<>]=? *\d[\w.-]* *)*", found[1]):
            raise DoesNotFit
        return Edit(self._file.span(*found.span(1)), " ".join([*re.findall(r">=? *\S+", found[1]), bound]))

    def _declares(self, name: str) -> bool:
        nodes = descendants(parse(self._file).root)
        return any(
            it.type == "variable_declarator" and text_of(it.child_by_field_name("name")) == name
            for it in nodes
        )


def _holders(function: Node) -> Iterator[Node]:
    """The function, and what it is part of, up to its statement."""
    yield function
    for each in ancestors(function):
        if each.type in ("program", "statement_block", "class_body"):
            return
        yield each


def _jsdoc(node: Node) -> str:
    """What the comment above it says, on one line."""
    comment = text_of(node.prev_sibling)
    if not comment.startswith("/**"):
        return ""
    return " ".join(re.sub(r"(?m)^\s*\*", "", comment[3:-2]).split())
