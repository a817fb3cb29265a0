"""One side of a comparison: listings in the protocol's shape, with an Unknown wherever they name one."""

import copy
import json
from pathlib import Path
from typing import Any

from msgspec import Struct

from conformance.contract.shapes import MAYBE_REQUIRED, OTHER_KEYWORDS
from conformance.model.errors import UsageError
from conformance.model.facts import Primitive, Problem, Prompt, Resource, Server, Tool, Unknown
from conformance.model.protocol import CONDITIONAL, UNKNOWN, Json, prompt_shape, resource_shape, tool_shape
from conformance.model.spans import Span

# For each list, the key that identifies an entry, and what an entry is called.
LISTS = {
    "tools": ("name", "tool"),
    "resources": ("uri", "resource"),
    "resourceTemplates": ("uriTemplate", "resource template"),
    "prompts": ("name", "prompt"),
}


class Entry(Struct, frozen=True, kw_only=True):
    fields: Json  # a prompt's arguments are under inputSchema, as a tool's are
    conditional: bool
    location: Span
    argument_locations: dict[str, Span] = {}


class Listing(Struct, frozen=True, kw_only=True):
    name: str
    location: Span
    lists: dict[str, list[Entry]]  # a saved listing may lack some
    instructions: object = None
    gaps: tuple[str, ...] = ()  # why any of its lists may lack entries
    is_saved: bool = False
    is_agent: bool = False
    sdk: tuple[tuple[str, str], ...] = ()  # the names and versions that its manifest asks for


def unread(problem: Problem) -> str:
    return f"{Path(problem.location.path).name} could not be read ({problem.detail})"


def of_server(server: Server) -> Listing:
    lists: dict[str, list[Entry]] = {key: [] for key in LISTS}
    for each in server.primitives:
        if each.listed:
            key, shape = _shape(each)
            arguments = each.arguments if isinstance(each, Tool | Prompt) else ()
            places = {} if isinstance(arguments, Unknown) else {it.name: it.location for it in arguments}
            lists[key].append(_entry(key, shape, each.location, places))
    gaps = [unread(problem) for problem in server.problems]
    gaps += ["it does not start; `check` says why"] * bool(server.failures)
    if server.out_of_steps or not (server.primitives or server.surely_empty):
        gaps.append("its start-up code was not followed to the end")
    declared = () if isinstance(server.requirement.declared, Unknown) else server.requirement.declared
    return Listing(
        name=server.name,
        is_agent=server.is_agent,
        sdk=tuple((each.name, each.version) for each in declared),
        location=server.location,
        lists=lists,
        instructions=server.instructions,
        gaps=tuple(gaps),
    )


def _shape(primitive: Primitive) -> tuple[str, Json]:
    if isinstance(primitive, Tool):
        return "tools", tool_shape(primitive)
    if isinstance(primitive, Resource):
        return "resourceTemplates" if primitive.is_template else "resources", resource_shape(primitive)
    assert isinstance(primitive, Prompt)
    return "prompts", prompt_shape(primitive)


def of_file(path: Path) -> Listing:
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path}: not valid JSON: {error}") from error
    if isinstance(document, dict):
        document = document.get("result", document)
    elif isinstance(document, list):
        document = {"tools": document}
    expected = "expected the output of `inspect --format mcp`, or a reply to tools/list"
    if not isinstance(document, dict) or document.keys().isdisjoint(LISTS):
        raise UsageError(f"{path}: holds no listing; {expected}")
    try:
        return _of_document(document, path)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise UsageError(f"{path}: an entry is not in the protocol's shape; {expected}") from error


def _of_document(document: Json, path: Path) -> Listing:
    meta, location = document.get("_meta") or {}, Span(path.as_posix())
    unlisted = meta.get("mcp-conformance/unlisted", {})
    lists = {
        key: [_entry(key, shape, location, {}) for shape in document[key] + unlisted.get(key, [])]
        for key in LISTS
        if key in document
    }
    gaps = [f"{name} could not be read" for name in meta.get("mcp-conformance/unreadable", ())]
    gaps += ["the listing is one page of several"] * (document.get("nextCursor") is not None)
    return Listing(
        name=path.stem,
        location=location,
        lists=lists,
        instructions=Unknown() if "instructions" in meta.get(UNKNOWN, ()) else document.get("instructions"),
        gaps=tuple(gaps),
        is_saved=True,
    )


def _entry(key: str, shape: Json, location: Span, places: dict[str, Span]) -> Entry:
    fields = copy.deepcopy({name: value for name, value in shape.items() if value is not None})
    meta = fields.pop("_meta", {})
    if key == "prompts":
        arguments = fields.pop("arguments", [])
        fields["inputSchema"] = {
            "properties": {each["name"]: {"description": each.get("description")} for each in arguments},
            "required": [each["name"] for each in arguments if each.get("required")],
        }
    for doubt in dict.fromkeys(meta.get(UNKNOWN, ())):
        _restore(fields, doubt)
    if not isinstance(fields[LISTS[key][0]], str | Unknown):
        raise TypeError
    return Entry(
        fields=fields, conditional=bool(meta.get(CONDITIONAL)), location=location, argument_locations=places
    )


def _restore(fields: Json, doubt: str) -> None:
    """Puts an Unknown back where the listing left one out."""
    if doubt == "inputSchema.*":
        fields["otherKeywords"] = Unknown()
    elif doubt.startswith("arguments."):
        schema = fields["inputSchema"]
        if not isinstance(schema, dict):
            return
        properties = schema.get("properties", {})
        name, rest = _first_step(properties, doubt.removeprefix("arguments."))
        if rest == "required":
            schema.setdefault(MAYBE_REQUIRED, []).append(name)
        else:
            inner = OTHER_KEYWORDS if rest == "schema" else rest.removeprefix("schema.")
            _put(properties.setdefault(name, {}), inner)
    else:
        _put(fields, "inputSchema" if doubt == "arguments" else doubt)


def _first_step(holder: Json, path: str) -> tuple[str, str]:
    """A name may hold dots itself."""
    key = max((key for key in holder if path.startswith(f"{key}.")), key=len, default=path)
    return key, path[len(key) + 1 :]


def _put(holder: Any, path: str) -> None:
    if isinstance(holder, list):
        rank, _, rest = path.partition(".")
        if rest and int(rank) < len(holder):
            _put(holder[int(rank)], rest)
        else:
            holder.insert(int(rank), Unknown())
    elif isinstance(holder, dict):
        key, rest = _first_step(holder, path)
        if rest:
            _put(holder[key], rest)
        else:
            holder[key] = Unknown()
