"""The calls that look as if they build a server or register on one, found without following anything."""

import re

from msgspec import Struct

from conformance.languages.typescript.listing.handlers import FUNCTIONS
from conformance.languages.typescript.syntax.parsing import Node, children, parse, text_of
from conformance.source.files import SourceFile

_REGISTERING = (
    r"register(?:Tool(?:Task)?|Prompt|Resource)|add(?:Tool|Prompt|Resource(?:Template)?)s?"
    r"|tool|prompt|resource|setRequestHandler"
)
_CANDIDATE = re.compile(rf"\.({_REGISTERING})\s*[(<]|\bnew\s+(?:\w+\.)?(\w*(?:Server|MCP|Mcp)\w*)".encode())
_CLASSES = ("class", "class_declaration", "abstract_class_declaration")


class Site(Struct, frozen=True):
    node: Node
    method: str  # empty where a server is built

    @property
    def enclosing(self) -> list[Node]:
        """The functions and classes around it, outermost first."""
        found, node = [], self.node.parent
        while node:
            if node.type in FUNCTIONS or node.type in _CLASSES:
                found.append(node)
            node = node.parent
        return found[::-1]

    @property
    def callee(self) -> Node:
        return self.node.child_by_field_name("function" if self.method else "constructor") or self.node

    @property
    def receiver(self) -> Node:
        return self.callee.child_by_field_name("object") or self.node

    @property
    def arguments(self) -> list[Node]:
        return children(self.node.child_by_field_name("arguments"))


def sites_in(file: SourceFile) -> list[Site]:
    found = []
    for match in _CANDIDATE.finditer(file.text.encode()):
        node = parse(file).root.descendant_for_byte_range(*match.span(1 if match[1] else 2))
        if node is None or not node.type.endswith("identifier"):
            continue
        callee = node.parent if node.parent and node.parent.type == "member_expression" else node
        call = callee.parent
        if call and call.type == "await_expression":  # as the grammar reads `await a.b<T>()`
            call = call.parent
        if call and call.type == ("call_expression" if match[1] else "new_expression"):
            found.append(Site(call, text_of(node) if match[1] else ""))
    return found
