"""The tool definitions of a track, in the shape of a tools/list result."""

from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from conformance.checking.engine import read_listing
from conformance.checking.isolation import isolated
from conformance.checking.settings import Flags, settings_for
from conformance.evals.live import list_tools
from conformance.evals.suite import Tools, Track
from conformance.llm.json_reply import strict_json
from conformance.model.errors import UsageError, unknown_choice
from conformance.model.facts import Reading, Server
from conformance.model.protocol import ASSUMED, CONDITIONAL, UNKNOWN, Json, usable_tool_shape
from conformance.model.spans import Span
from conformance.source.decoding import DecodingError, decode

_SENT = ("name", "description", "inputSchema")
_KEYS = (*_SENT, "title", "outputSchema", "annotations", "icons", "execution", "_meta")
# What is not sent, and the input schema's keywords beside its arguments.
_MAY_BE_UNKNOWN = ("title", "annotations", "outputSchema", "icons", "_meta", "inputSchema.")
# These add the keyword to every tool. Saved runs were made without it, and replay only the same request.
_CLOSES_ARGUMENTS, _CLOSED = ("fastmcp",), "additionalProperties"
_WORDING = ("description", "title", "examples", "$comment")
_SCHEMAS_BY_NAME = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
_VALUES = ("default", "const", "enum", "required", "dependentRequired")
_ADVICE = "define it under [[tools.inline]], or take the tools from a 'file' or a live server"


class ToolReader:
    """Reads each origin once, however many tracks share it."""

    def __init__(self, suite_path: Path) -> None:
        self._suite, self._folder = suite_path, suite_path.parent
        self._read: dict[str, list[Json]] = {}
        self.notes: list[str] = []

    def of(self, track: Track, key: str) -> list[Json]:
        """`key` is where the suite says what they are."""
        origin = repr(track.tools or track.server)
        if origin not in self._read:
            if track.tools:
                self._read[origin] = self._written(track.tools, key)
            elif track.server:
                self._read[origin] = list_tools(track.server, self._folder)
            else:
                raise UsageError(f"{self._suite}: names no tools: give [tools] or [server]")
        tools = self._read[origin]
        if not tools:
            raise UsageError(f"{self._suite}: track '{track.name}' has no tool")
        for name, count in Counter(tool["name"] for tool in tools).items():
            if count > 1:
                raise UsageError(f"{self._suite}: track '{track.name}' has {count} tools named '{name}'")
        return [vague(tool) for tool in tools] if track.vague else tools

    def _written(self, tools: Tools, key: str) -> list[Json]:
        inline = [
            _checked(entry, f"{self._suite}: {key}.inline[{index}]")
            for index, entry in enumerate(tools.inline)
        ]
        replaced = {tool["name"] for tool in inline}
        try:
            if tools.sources:
                read = list(self._from_sources(self._folder / tools.sources, tools.server_name, replaced))
            else:
                read = _from_file(self._folder / tools.file, replaced) if tools.file else []
        except UsageError as error:
            raise UsageError(f"{self._suite}: {key}.{'file' if tools.file else 'sources'}: {error}") from None
        return [*read, *inline]

    def _from_sources(self, path: Path, name: str | None, replaced: Collection[str]) -> Iterator[Json]:
        reading = isolated(read_listing, path, settings_for(path, Flags()))
        server = _chosen(reading, name, path)
        for problem in server.problems:
            raise UsageError(
                f"{_place(problem.location)}: not read, so tools may be missing: {problem.detail}"
            )
        for tool in server.tools:
            shape = usable_tool_shape(tool)
            if not tool.listed or shape.get("name") in replaced:
                continue
            if server.framework in _CLOSES_ARGUMENTS and shape["inputSchema"].get(_CLOSED) is False:
                del shape["inputSchema"][_CLOSED]
            yield _checked(shape, _place(tool.location))
            meta = shape.get("_meta", {})
            if meta.get(CONDITIONAL):
                self.notes.append(f"{tool.name} is served only under a condition; the model is offered it")
            if assumed := meta.get(ASSUMED):
                self.notes.append(f"{tool.name}: assumed from default settings: {', '.join(assumed)}")


def _place(span: Span) -> str:
    return f"{span.path}:{span.line}"


def _chosen(reading: Reading, name: str | None, path: Path) -> Server:
    servers = [server for server in reading.servers if name in (None, server.name)]
    if len(servers) == 1:
        return servers[0]
    if servers:
        found = ", ".join(f"{server.name} ({server.location.path})" for server in servers)
        raise UsageError(f"several servers: give 'server-name' or a narrower path. Found: {found}")
    if reading.servers and name is not None:
        raise UsageError(unknown_choice("server", name, {server.name for server in reading.servers}))
    why = "".join(f"; {_place(each.location)}: {each.detail}" for each in reading.stray_problems[:1])
    raise UsageError(f"{path}: no server could be read{why}")


def _from_file(path: Path, replaced: Collection[str]) -> list[Json]:
    try:
        listing = strict_json(decode(path.read_bytes()).text)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except (DecodingError, ValueError, RecursionError) as error:
        raise UsageError(f"{path}: not valid JSON: {error}") from None
    if isinstance(listing, dict):
        listing = listing.get("result", listing)
    if isinstance(listing, dict):
        if _is_partial(listing):
            raise UsageError(f"{path}: lists only some of the tools (see its 'nextCursor' or '_meta')")
        listing = listing.get("tools")
    if not isinstance(listing, list):
        raise UsageError(f"{path}: expected the result of tools/list, with a list under 'tools'")
    return [
        _checked(entry, f"{path}: tools[{index}]")
        for index, entry in enumerate(listing)
        if not (isinstance(entry, dict) and str(entry.get("name")) in replaced)
    ]


def _is_partial(listing: Json) -> bool:
    """One page of several, or what `inspect --format mcp` could not finish."""
    meta = _table(listing.get("_meta"))
    unlisted = _table(meta.get("mcp-conformance/unlisted")).get("tools")
    return listing.get("nextCursor") is not None or bool(unlisted or meta.get("mcp-conformance/unreadable"))


def _table(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _checked(entry: Any, place: str) -> Json:
    """The parts that a model is sent. A guess at one would test another tool than the server's."""
    if not isinstance(entry, dict):
        raise UsageError(f"{place}: a tool must be an object")
    for key in entry:
        if key not in _KEYS:
            raise UsageError(f"{place}: {unknown_choice('key', key, _KEYS)}")
    name, doubts = entry.get("name"), _table(entry.get("_meta")).get(UNKNOWN)
    paths = map(str, doubts if isinstance(doubts, list) else ())
    if unknown := [path for path in paths if not path.startswith(_MAY_BE_UNKNOWN)]:
        subject = f"tool '{name}'" if name else "a tool"
        advice = _ADVICE if name else "take the tools from a 'file' or a live server"
        raise UsageError(f"{place}: {subject} has parts that are unknown: {', '.join(unknown)}; {advice}")
    if not isinstance(name, str) or not name.strip():
        raise UsageError(f"{place}: 'name' must be a text")
    if not isinstance(entry.get("description"), str | None):
        raise UsageError(f"{place}: 'description' must be a text")
    schema = entry.get("inputSchema", {"type": "object"})
    if _table(schema).get("type") != "object" or not isinstance(schema.get("properties", {}), dict):
        raise UsageError(f"{place}: 'inputSchema' must have the type \"object\", with 'properties' by name")
    return {key: entry[key] for key in _SENT if entry.get(key) is not None}


def vague(tool: Json) -> Json:
    """The same names, types and limits, without a word of explanation."""
    schema = {"inputSchema": _unexplained(tool["inputSchema"])} if "inputSchema" in tool else {}
    return {"name": tool["name"], **schema}


def _unexplained(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_unexplained(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    kept = {}
    for key, value in schema.items():
        if key in _SCHEMAS_BY_NAME and isinstance(value, dict):  # An argument may be named `description`.
            kept[key] = {name: _unexplained(each) for name, each in value.items()}
        elif key not in _WORDING:
            kept[key] = value if key in _VALUES else _unexplained(value)
    return kept
