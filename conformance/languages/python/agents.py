"""Reads ADK agents, in a pass of their own, so that they have no bearing on how MCP servers are read."""

import ast
from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from conformance.languages.python.frameworks import adk_agents, full_library
from conformance.languages.python.frameworks.registry import Reader
from conformance.languages.python.interpreter.layout import Layout
from conformance.languages.python.interpreter.library.reflection import unwrapped
from conformance.languages.python.interpreter.mentions import called_name, statements_in
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.values import Class, External
from conformance.languages.python.listing.candidates import Site, calls_in
from conformance.languages.python.listing.discovery import Discovery
from conformance.languages.python.listing.merging import Listed, listing_of
from conformance.languages.python.reader import projects_in, server_facts
from conformance.languages.python.syntax.spelling import spelling
from conformance.model.facts import Server, Transport
from conformance.source.files import SourceFile
from conformance.source.tree import Tree

_CLASSES = ("Agent", "LlmAgent")


def read_agents(tree: Tree) -> Iterator[Server]:
    """Those that have a tool."""
    if not any("adk" in it.text and "adk" in spelling(it).names for it in tree.ending(".py")):
        return
    for folders, folder, files, manifest in projects_in(tree):
        reader = Reader(Layout(tree, folders, folder), _library(), manifest)
        _AgentDiscovery(reader, files).run()
        seen = set()
        for agent in [it for it in reader.servers if it.framework is adk_agents.ADK]:
            adk_agents.declare_tools(reader, agent)
            listing = listing_of(reader, agent)
            name = agent.name if isinstance(agent.name, str) else None
            key = (agent.site.node, name, *((it.origin, it.public) for it in listing))
            if listing and agent.site.file in files and key not in seen:  # a factory may run twice
                seen.add(key)
                yield replace(
                    server_facts(reader, agent, listing, files, ()),
                    is_agent=True,
                    session_keys=_session_keys(listing),
                    failures=(),
                    transport=Transport(kind="http", certain=False),
                )


def _session_keys(listing: list[Listed]) -> tuple[str, ...]:
    """A key that a tool sets holds what the model chose, which says nothing of who is calling."""
    read: set[str] = set()
    written: set[str] = set()
    for item in listing:
        function, schema = unwrapped(item.spec.handler), item.component.values.get("parameters")
        if function is None or not isinstance(schema, dict):
            continue
        parameters = (*function.node.args.args, *function.node.args.kwonlyargs)
        states = {f"{it.arg}.state" for it in parameters if it.arg not in (*schema["properties"], "self")}
        for node in ast.walk(function.node):
            match node:
                case ast.Subscript(state, ast.Constant(str(key)), use) if ast.unparse(state) in states:
                    (read if isinstance(use, ast.Load) else written).add(key)
                case ast.Call(ast.Attribute(state, "get"), [ast.Constant(str(key)), *_]):
                    read.update([key] if ast.unparse(state) in states else [])
    return tuple(sorted(read - written))


@cache
def _library() -> Library:
    library = Library()
    library.include(full_library())
    library.include(adk_agents.library.for_observer())
    return library


class _AgentDiscovery(Discovery):
    def __init__(self, reader: Reader, files: list[SourceFile]) -> None:
        super().__init__(reader, files)
        names = _class_names(reader.interpreter.layout.sources)
        self.sites = [
            (file, site)
            for file in files
            if not names.isdisjoint(spelling(file).names)
            for site in calls_in(file)
            if called_name(site.node) in names
        ]

    def _is_server_class(self, file: SourceFile, site: Site) -> bool:
        assert isinstance(site.node, ast.Call)
        cls = self.interpreter.evaluate(site.node.func, self.interpreter.module_of(file))
        if isinstance(cls, Class):
            return cls.inherits(adk_agents.AGENT)
        return not isinstance(cls, External) or cls.name == adk_agents.AGENT


def _class_names(files: list[SourceFile]) -> set[str]:
    """ADK's, the project's other names for them, and its subclasses at any depth."""
    derived: list[tuple[str, str]] = []
    for statement in (it for file in files for it in statements_in(file)):
        if isinstance(statement, ast.ImportFrom):
            derived += [(it.asname, it.name) for it in statement.names if it.asname]
        elif isinstance(statement, ast.ClassDef):
            derived += [(statement.name, ast.unparse(it).rpartition(".")[2]) for it in statement.bases]
    names = set(_CLASSES)
    while more := {name for name, base in derived if base in names} - names:
        names |= more
    return names
