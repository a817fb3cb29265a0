"""Counts a required tool as a stub when its answer is made up."""

import json
from collections.abc import Iterator

from msgspec.structs import replace

from conformance.analysis.answers import ingredients
from conformance.analysis.graph import everything, walk
from conformance.checking.kinds.base import unread_code
from conformance.checking.kinds.data_access import LoadsNoData
from conformance.checking.kinds.presence import letters
from conformance.checking.settings import Settings
from conformance.languages import is_test
from conformance.languages.library import library_of
from conformance.model.facts import Flaw, Server, Tool, Unknown
from conformance.source import disk
from conformance.source.tree import Tree

_DATA_PLACES = ("*", "*/*", "*/data/*", "src/*/*", "src/*/data/*", "src/main/resources/**/*")
_TABLES = (".csv", ".tsv", ".jsonl", ".db", ".sqlite", ".sqlite3")
_MAX_FILES = 500
_MAX_BYTES = 1_000_000


def with_canned_stubs(server: Server, tree: Tree, settings: Settings) -> Server:
    required = set(map(letters, settings.required_tools))

    def judged(tool: Tool) -> Tool:
        if tool.stub or not isinstance(tool.name, str) or letters(tool.name) not in required:
            return tool
        return replace(tool, stub=_canned(tool, server, tree, settings))

    return replace(server, tools=tuple(map(judged, server.tools)))


def _canned(tool: Tool, server: Server, tree: Tree, settings: Settings) -> Flaw | None:
    handler = tool.handler
    if not handler or isinstance(tool.arguments, Unknown):
        return None
    if any(it.location.path == handler.location.path for it in unread_code(server)):
        return None
    parameters = [it.parameter for it in tool.arguments if it.parameter]
    found = ingredients(server.code, library_of(server.language), handler.function, parameters)
    if found is None or not (tool.arguments or "list" in found):  # `ping` rightly has one answer
        return None
    if tool.arguments and "echo" not in found:
        return Flaw("same-answer", handler.location, handler.name)
    if _loads_data(server, settings) or any(_shipped_data(tree)):
        return Flaw("canned", handler.location, handler.name)
    return None


def _loads_data(server: Server, settings: Settings) -> bool:
    tables = [it.check.data for it in settings.rules.values() if isinstance(it.check, LoadsNoData)]
    return any(
        table.category(call) in ("file", "classpath", "sql")
        for visits in (everything(server), walk(server.code, server.code.declared() or ()))
        for visit in visits
        for call in visit.calls
        for table in tables
    )


def _shipped_data(tree: Tree) -> Iterator[str]:
    if not (root := tree.root):
        return
    for name in (it for place in _DATA_PLACES for it in disk.glob(root, place, _MAX_FILES)):
        path = root / name
        if "/." in f"/{name}" or is_test(name) or disk.is_link(path) or not disk.is_file(path):
            continue
        try:
            is_small_json = path.suffix == ".json" and (disk.size(path) or 0) < _MAX_BYTES
            if path.suffix in _TABLES or (is_small_json and _holds_records(json.loads(disk.content(path)))):
                yield name
        except (OSError, ValueError, RecursionError):
            continue


def _holds_records(value: object) -> bool:
    """Unlike settings, data is a list of objects, perhaps under a key."""
    lists = value.values() if isinstance(value, dict) and "$schema" not in value else [value]
    return any(isinstance(it, list) and it[1:] and all(isinstance(row, dict) for row in it) for it in lists)
