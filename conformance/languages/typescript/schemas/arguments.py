"""The arguments that a JSON Schema lists, and where the description of each is written, or could be."""

from typing import Any

from conformance.languages.typescript.interpreter.values import Place, Traced
from conformance.languages.typescript.schemas.documents import Document, plain
from conformance.languages.typescript.schemas.nodes import Written
from conformance.languages.typescript.syntax.parsing import children, span_of, text_of
from conformance.model.facts import Argument, Text, Unknown
from conformance.model.spans import Slot, Span

_TAKES_A_CALL = frozenset({"call_expression", "member_expression", "identifier", "subscript_expression"})


def arguments_of(document: Any, fallback: Place | None) -> tuple[Argument, ...] | Unknown:
    if not isinstance(document, Document):
        return document if isinstance(document, Unknown) else Unknown()
    properties = document.get("properties", document.unread or Document())
    if not isinstance(properties, Document):
        return properties if isinstance(properties, Unknown) else ()
    if properties.unread:
        return properties.unread
    return tuple(_argument(document, name, fallback) for name in properties)


def _argument(document: Document, name: str, fallback: Place | None) -> Argument:
    properties = document["properties"]
    own = properties[name]
    schema = plain(own)
    description: Text = own if isinstance(own, Unknown) else None
    if isinstance(own, Document):
        said = own.get("description", own.unread)
        description = said if isinstance(said, str | Unknown) else None
    return Argument(
        name=str(name),
        description=plain(description),
        required=_is_required(document, name),
        location=_location(properties.places.get(name) or getattr(own, "literal", None) or fallback),
        schema={key: it for key, it in schema.items() if key != "description"}
        if isinstance(schema, dict)
        else schema
        if isinstance(schema, Unknown)
        else {},
        assumed=("description",) if isinstance(description, Traced) and description.assumed else (),
        description_slot=_slot(own) if isinstance(own, Document) else None,
    )


def _is_required(document: Document, name: str) -> bool | Unknown:
    required = document.get("required", document.unread or [])
    if (is_optional := document.optional.get(name)) is not None:
        return not is_optional
    if not isinstance(required, list):
        return required if isinstance(required, Unknown) else False
    return name in required or next((it for it in required if isinstance(it, Unknown)), False)


def _location(place: Place | None) -> Span:
    """The key, where the value is written beside one."""
    if place is None:
        return Span("")
    pair = place.node.parent
    key = pair.child_by_field_name("key") if pair and pair.type == "pair" else None
    return span_of(place.file, key or place.node)


def _slot(own: Document) -> Slot | None:
    if "description" in own:
        return _present(own["description"], own.places.get("description"))
    if own.field:
        return _after(own.field)
    if (
        own.unread
        or not own.literal
        or own.literal.node.type != "object"
        or own.literal.file.name.endswith(".json")
    ):
        return None
    if members := children(own.literal.node):
        return Slot(span_of(own.literal.file, members[-1]).end, "absent", ", description: ")
    return Slot(own.literal.span, "absent", "{ description: ", " }")


def _present(text: Any, place: Place | None) -> Slot | None:
    # A text that is handed to a helper is changed at the call, since the helper serves others too.
    if isinstance(text, Traced) and text.is_literal:
        parent = text.place.node.parent
        if place is None or (parent and parent.type == "arguments"):
            place = text.place
    if place is None or place.file.name.endswith(".json"):
        return None
    node = place.node
    if node.type == "shorthand_property_identifier":
        return Slot(place.span, "computed", f"{text_of(node)}: ")
    is_fixed = node.type == "template_string" and all(
        it.type != "template_substitution" for it in node.children
    )
    return Slot(place.span, "literal" if node.type == "string" or is_fixed else "computed")


def _after(field: Written) -> Slot | None:
    """A description that comes last is served by every version of zod."""
    if field.place is None or field.value.is_mini or field.value.kind == "unread":
        return None
    node = field.place.node
    if node.type == "shorthand_property_identifier":
        return Slot(field.place.span.end, "absent", f": {text_of(node)}.describe(", ")")
    if node.type in _TAKES_A_CALL:
        return Slot(field.place.span.end, "absent", ".describe(", ")")
    return Slot(field.place.span, "absent", f"({text_of(node)}).describe(", ")")
