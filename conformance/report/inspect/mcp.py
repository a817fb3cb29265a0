"""`inspect --format mcp`: one server's listings, as the protocol would carry them."""

from collections.abc import Iterator

from conformance.model.facts import Server
from conformance.model.protocol import UNKNOWN, Json, known, prompt_shape, resource_shape, tool_shape

_UNLISTED = "mcp-conformance/unlisted"
_UNREADABLE = "mcp-conformance/unreadable"
_IDENTIFYING = {"name", "uri", "uriTemplate"}
_LISTS = ("tools", "resources", "resourceTemplates", "prompts")


def mcp_document(server: Server) -> Json:
    """The protocol has no entry without a name or a URI, so such an entry goes under `_meta`."""
    resources = [each for each in server.resources if each.listed]
    shapes = (
        [tool_shape(each) for each in server.tools if each.listed],
        [resource_shape(each) for each in resources if not each.is_template],
        [resource_shape(each) for each in resources if each.is_template],
        [prompt_shape(each) for each in server.prompts if each.listed],
    )
    doubts: list[str] = []
    document: Json = known({"instructions": server.instructions}, doubts) | {key: [] for key in _LISTS}
    meta: Json = {UNKNOWN: doubts} if doubts else {}
    for key, entries in zip(_LISTS, shapes, strict=True):
        for entry in entries:
            if _IDENTIFYING.isdisjoint(_unknown(entry)):
                document[key].append(entry)
            else:
                meta.setdefault(_UNLISTED, {}).setdefault(key, []).append(entry)
    if server.problems:
        meta[_UNREADABLE] = list(dict.fromkeys(problem.location.path for problem in server.problems))
    return document | {"_meta": meta} if meta else document


def _unknown(entry: Json) -> list[str]:
    return list(entry.get("_meta", {}).get(UNKNOWN, ()))


def gaps(document: Json) -> Iterator[str]:
    """Where the document may fall short of the running server's listings."""
    if unknown := _unknown(document):
        yield f"unknown, so left out: {', '.join(unknown)}"
    for key in _LISTS:
        for entry in document[key]:
            if unknown := _unknown(entry):
                yield f"{key}: {entry['name']}: unknown, so left out: {', '.join(unknown)}"
    for key, entries in document.get("_meta", {}).get(_UNLISTED, {}).items():
        yield f"{key}: {len(entries)} not listed, as the name or URI is unknown"
