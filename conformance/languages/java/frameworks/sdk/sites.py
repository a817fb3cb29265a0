"""The places that register something, found without running them, and the methods that lead there."""

import re
from collections import defaultdict
from functools import cached_property

from conformance.languages.java.frameworks.framework import Sources
from conformance.languages.java.frameworks.sdk.records import KINDS, SERVER, SPECIFICATIONS
from conformance.languages.java.interpreter.values import Scope, Site
from conformance.languages.java.syntax.declarations import Class, Method, dotted, variables
from conformance.languages.java.syntax.parsing import Node

SERVERS = (
    "McpServer",
    "McpSyncServer",
    "McpAsyncServer",
    "McpStatelessSyncServer",
    "McpStatelessAsyncServer",
)
REGISTERS = {f"add{kind}": kind for kind in KINDS} | {
    "tool": "Tool",
    "toolCall": "Tool",
    "tools": "Tool",
    "resources": "Resource",
    "resourceTemplates": "ResourceTemplate",
    "prompts": "Prompt",
}
_TELLING = {*REGISTERS, "builder", "sync", "async", "instructions"}
_CALL, _NEW = "method_invocation", "object_creation_expression"
_REFERENCE = "method_reference"
_DECLARATIONS = ("local_variable_declaration", "field_declaration", "formal_parameter")
_WORD = re.compile(r"\w+")
_FEW_USERS = 3
_MAX_CALLERS = 300


def is_server(type_: str) -> bool:
    return type_.startswith(f"{SERVER}.") and type_.split(".")[3] in SERVERS


def _candidates(owner: Class) -> list[tuple[Node, Method | None]]:
    """The calls that may build or register something, by their names alone, each with its method."""
    code: list[tuple[Node, Method | None]] = [(node, None) for node in owner.initialisers]
    code += ((each.node, each) for each in (*owner.constructors, *owner.methods))
    return [
        (node, method)
        for root, method in code
        for node in root.walk()
        if node.kind in (_NEW, _REFERENCE) or (node.kind == _CALL and node.text_of("name") in _TELLING)
        if not node.broken
    ]


def _words(method: Method) -> set[str]:
    body = method.body
    return set(_WORD.findall(method.owner.file.source.text, body.start, body.end)) if body else set()


class Sites:
    def __init__(self, sources: Sources) -> None:
        self._names = sources.names
        self._holders: dict[Class, set[str]] = {}
        self.on_server: dict[Node, Site] = {}  # calls that register, or give instructions
        self.specifications: dict[Node, tuple[Site, str]] = {}
        self.starts: dict[Node, Site] = {}
        self._callers: dict[Method, list[Method]] = {}
        self._leading: dict[Method, list[Method]] = {}
        aware = {
            each for each in self._names.classes.values() if "modelcontextprotocol" in each.file.source.text
        }
        aware.update(*[self._names.subclasses(each) for each in aware if each.fields or each.abstract])
        for owner in sources.classes:
            if owner in aware:
                for node, method in owner.derived(_candidates):
                    self._look_at(Site(node, Scope(owner, method)))

    def _look_at(self, site: Site) -> None:
        node, owner = site.node, site.scope.owner
        name = node.text_of("name")
        if node.kind == _REFERENCE:
            if node.children[-1].text in REGISTERS and self._is_on_server(
                node.children[0], owner, self._holders_in(owner)
            ):
                self.on_server[node] = site
        elif node.kind == _NEW or name == "builder":
            written = node.get("type") or node.get("object")
            made = self._names.resolve(dotted(written), owner) if written and written.kind != _CALL else ""
            if kind := SPECIFICATIONS.get(made.removesuffix(".Builder")):
                self.specifications[node] = site, kind
        elif self._is_start(node, owner):
            self.starts[node] = site
        elif (name in REGISTERS or name == "instructions") and node.inside("arguments"):
            # Spring hands its builder to a customizer, often a lambda whose parameter has no written type.
            customizes = any(each.endswith("ServerCustomizer") for each in owner.file.imports)
            holders = set().union(*map(self._holders_in, (*self._names.lineage(owner), *owner.enclosing())))
            if (customizes and name == "instructions") or self._is_on_server(
                node.get("object"), owner, holders
            ):
                self.on_server[node] = site

    def _is_start(self, node: Node, owner: Class) -> bool:
        if node.text_of("name") not in ("sync", "async"):
            return False
        if holder := node.get("object"):
            return self._names.resolve(dotted(holder), owner) == f"{SERVER}.McpServer"
        return f"{SERVER}.McpServer" in owner.file.static_imports.get(node.text_of("name"), ())

    def _is_on_server(self, node: Node | None, owner: Class, holders: set[str]) -> bool:
        while node and node.kind == _CALL:
            if self._is_start(node, owner) or f"{node.text_of('name')}()" in holders:
                return True
            node = node.get("object")
        return node is not None and (node.text or node.text_of("field")) in holders

    def _holders_in(self, owner: Class) -> set[str]:
        """The names of the variables and methods that give a server or its builder."""
        if owner not in self._holders:
            found = self._holders[owner] = set()
            for node in owner.node.walk():
                if node.kind == "method_declaration" and is_server(
                    self._names.type(node.get("type"), owner).name
                ):
                    found.add(f"{node.text_of('name')}()")
                for each in variables(node) if node.kind in _DECLARATIONS else ():
                    inferred = dotted(each.type) == "var" and self._is_on_server(each.value, owner, found)
                    if inferred or is_server(self._names.type_of(each, owner).name):
                        found.add(each.name)
        return self._holders[owner]

    @cached_property
    def _users(self) -> dict[str, list[Method]]:
        found = defaultdict(list)
        for owner in self._names.classes.values():
            for method in (*owner.constructors, *owner.methods):
                for word in method.derived(_words):
                    found[word].append(method)
        return found

    def callers(self, method: Method) -> list[Method]:
        """By name alone, among the code that can know its class."""
        if method not in self._callers:
            users = self._users.get(method.name, [])
            if len(users) > _FEW_USERS:
                related = (*self._names.lineage(method.owner), *self._names.subclasses(method.owner))
                files = {each.owner.file for each in users}
                knowing = {file for file in files if any(it.name in file.source.text for it in related)}
                users = [each for each in users if each.owner.file in knowing]
            self._callers[method] = [each for each in users if each is not method]
        return self._callers[method]

    def leading_to(self, method: Method) -> list[Method]:
        """The method and whatever may call it, farthest first."""
        if method in self._leading:
            return self._leading[method]
        found, seen = [method], {method}
        for each in found:
            if len(found) < _MAX_CALLERS:
                found += [caller for caller in self.callers(each) if caller not in seen]
                seen.update(self.callers(each))
        return self._leading.setdefault(method, found[::-1])
