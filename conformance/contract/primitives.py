"""Compares two versions of one tool, resource or prompt."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from conformance.contract.changes import Difference
from conformance.contract.listings import Entry
from conformance.contract.schemas import schema_differences
from conformance.contract.texts import reworded
from conformance.model.facts import Unknown
from conformance.model.protocol import Json

_SAFETY = ("read-only", "not destructive", "possibly destructive")
_OTHER_HINTS = {"idempotentHint": False, "openWorldHint": True}  # with the protocol's defaults


def differences(old: Entry, new: Entry, sdk_drops_outputs: bool) -> Iterator[Difference]:
    """The first step of a path is always an argument."""
    before, after = old.fields, new.fields
    if new.conditional:
        yield Difference("unknown", "served only under a condition that cannot be decided")
    elif old.conditional:
        yield Difference("compatible", "no longer depends on a condition")
    yield from reworded("title", _title(before), _title(after))
    yield from reworded("description", before.get("description"), after.get("description"))
    if "name" in before and "name" in after:
        yield from reworded("name", before["name"], after["name"])
    yield from _inputs(before, after)
    yield from _outputs(before.get("outputSchema"), after.get("outputSchema"), sdk_drops_outputs)
    yield from _hints(before.get("annotations", {}), after.get("annotations", {}))
    types = before.get("mimeType"), after.get("mimeType")
    if any(isinstance(each, Unknown) for each in types):
        yield Difference("unknown", "its media type is not known")
    elif types[0] != types[1]:
        message = f"media type changed from {types[0] or 'none'} to {types[1] or 'none'}"
        yield Difference("unknown" if types[0] else "compatible", message)


def located(path: tuple[str, ...], message: str) -> str:
    return f"{'.'.join(path).replace('.[]', '[]')}: {message}"


def _title(fields: Json) -> object:
    hints = fields.get("annotations")
    return fields.get("title") or (hints.get("title") if isinstance(hints, dict) else None)


def _inputs(old: Json, new: Json) -> Iterator[Difference]:
    schemas = old.get("inputSchema", {}), new.get("inputSchema", {})
    if any(isinstance(each, Unknown) for each in schemas):
        yield Difference("unknown", "its arguments are not known")
        return
    if "otherKeywords" in old or "otherKeywords" in new:
        yield Difference("unknown", "its input schema is known only in part")
    for each in schema_differences(*schemas):
        message = located(each.path, each.message) if each.path[1:] else each.message
        yield replace(each, message=message if each.path else f"input: {message}")


def _outputs(old: Any, new: Any, sdk_drops_outputs: bool) -> Iterator[Difference]:
    if isinstance(old, Unknown) or isinstance(new, Unknown):
        yield Difference("unknown", "its output schema is not known")
    elif old is not None and new is not None:
        for each in schema_differences(old, new, output=True):
            yield replace(each, message=located(("output", *each.path), each.message), path=())
    elif old is not None and sdk_drops_outputs:
        yield Difference(
            "unknown", "has no output schema now, and whether it had one depends on the SDK installed"
        )
    elif old is not None:
        yield Difference("breaking", "no longer promises a structured output")
    elif new is not None:
        yield Difference("compatible", "now promises a structured output")


def _hints(old: Any, new: Any) -> Iterator[Difference]:
    before, after = _danger(old), _danger(new)
    if before is None or after is None:
        yield Difference("unknown", "its annotations are not known")
        return
    if before != after:
        message = f"its hints said {_SAFETY[before]}, and now say {_SAFETY[after]}"
        yield Difference("breaking" if after > before else "compatible", message)
    for key, default in _OTHER_HINTS.items():
        was, now = (default if each.get(key) is None else each[key] for each in (old, new))
        if isinstance(was, Unknown) or isinstance(now, Unknown):
            yield Difference("unknown", f"its {key} is not known")
        elif was != now:
            yield Difference("compatible", f"{key} is now {str(now).lower()}")


def _danger(hints: Any) -> int | None:
    """A rank in _SAFETY. The protocol ignores destructiveHint on a read-only tool."""
    if not isinstance(hints, dict):
        return None
    for rank, (key, safe) in enumerate((("readOnlyHint", True), ("destructiveHint", False))):
        if isinstance(hints.get(key), Unknown):
            return None
        if hints.get(key) is safe:
            return rank
    return 2
