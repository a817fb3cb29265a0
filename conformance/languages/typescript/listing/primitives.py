"""Turns what the models recorded into facts."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from conformance.languages.typescript.flow.bodies import Takes
from conformance.languages.typescript.frameworks.lowlevel import LISTINGS
from conformance.languages.typescript.frameworks.registry import Declaration, is_nothing, member
from conformance.languages.typescript.interpreter.values import (
    Array,
    Object,
    Opaque,
    Runtime,
    Traced,
    Value,
    either,
)
from conformance.languages.typescript.listing import texts
from conformance.languages.typescript.listing.bindings import bind
from conformance.languages.typescript.listing.handlers import function_of, name_span
from conformance.languages.typescript.listing.merging import Listed
from conformance.languages.typescript.listing.served import Schemas
from conformance.model.facts import Argument, Binding, Handler, Primitive, Prompt, Resource, Tool, Unknown
from conformance.model.spans import Slot, Span

_PLACED = ("inputSchema", "outputSchema", "annotations", "icons", "_meta")


def handler_of(item: Listed) -> Value:
    """For an item of the project's own listing, it is the handler of every call."""
    declaration = item.declaration
    answering = item.owner.handlers.get(LISTINGS[declaration.kind][2])
    if answering and is_nothing(declaration.get("handler")):
        return either(it.function for it in answering)
    return declaration.get("handler")


def _takes(item: Listed) -> Takes:
    declaration = item.declaration
    if is_nothing(declaration.get("handler")):
        return "request"
    if declaration.kind in ("tool", "prompt"):
        return "arguments"
    binding = _binding(item) if isinstance(declaration.get("uri"), str) else None
    return binding.variables if isinstance(binding, Binding) else ()


class Primitives:
    """`key_of` gives a handler's key in the call graph."""

    def __init__(
        self, rt: Runtime, schemas: Schemas, listing: list[Listed], key_of: Callable[[Value, Takes], str]
    ) -> None:
        self.rt, self.schemas, self.key_of = rt, schemas, key_of
        self.uses = Counter(map(_writing, listing))

    def of(self, item: Listed) -> Primitive:
        declaration, common = item.declaration, self._common(item)
        if declaration.kind == "tool":
            served = self.schemas.of(item, "input")
            schema = served.schema if isinstance(served.schema, dict) else {}
            return Tool(
                **common,
                arguments=served.arguments,
                input_schema=served.schema,
                schema_extras={
                    key: it
                    for key, it in schema.items()
                    if key not in ("properties", "required") and not isinstance(it, Unknown)
                },
                output_schema=self.schemas.of(item, "output").schema,
            )
        if declaration.kind == "prompt":
            if "arguments" in declaration.fields.properties:
                return Prompt(**common, arguments=self._listed_arguments(declaration))
            return Prompt(**common, arguments=self.schemas.of(item, "prompt").arguments)
        uri = declaration.get("uri")
        return Resource(
            **common,
            uri=texts.name_fact(uri),
            is_template=declaration.kind == "template",
            binding=_binding(item) if isinstance(uri, str) else texts.unknown(uri),
            mime_type=texts.text_fact(declaration.get("mimeType")),
            uri_slot=texts.slot_of(uri),
            is_given_any_uri=declaration.is_listed,
            uri_decides_kind=isinstance(uri, Opaque) and not declaration.is_listed,
        )

    def _common(self, item: Listed) -> dict[str, Any]:
        declaration, handler = item.declaration, handler_of(item)
        name, description, uri = map(declaration.get, ("name", "description", "uri"))
        function, icons = function_of(handler), texts.data(declaration.get("icons") or Array())
        is_lost = item.standing == "unreached" and declaration.kind in ("tool", "prompt")
        return {
            "name": Opaque(declaration.site).as_unknown() if is_lost else texts.name_fact(name),
            "description": texts.text_fact(description),
            "title": texts.text_fact(declaration.get("title")),
            "location": _location(declaration, name if is_nothing(uri) else uri),
            "declaration": declaration.site.span,
            "handler": function
            and Handler(self.key_of(handler, _takes(item)), function.name, name_span(function)),
            "presence": "conditional" if item.standing == "unreached" else item.standing,
            "assumed": texts.assumed(name=name, description=description, uri=uri),
            "name_slot": texts.slot_of(name),
            "description_slot": texts.slot_of(description) or self._new_description(item),
            "annotations": {}
            if declaration.kind == "prompt"
            else texts.record(declaration.get("annotations")),
            "icons": icons if isinstance(icons, list | Unknown) else Unknown(),
            "meta": texts.record(declaration.get("_meta")),
            "places": _places(declaration),
            "unserved": item.flaw,
        }

    def _new_description(self, item: Listed) -> Slot | None:
        """Only where it would describe nothing else."""
        declaration = item.declaration
        written = declaration.fields.places
        if self.uses[_writing(item)] > 1:
            return None
        if place := written.get("description"):
            is_shorthand = place.node.type == "shorthand_property_identifier"
            return Slot(place.span, "computed", "description: " if is_shorthand else "")
        if not is_nothing(declaration.get("description")):
            return None
        if declaration.options:
            return texts.new_property(declaration.options, "description")
        if declaration.is_positional and "name" in written:
            return Slot(written["name"].span.end, "absent", ", ")
        return None

    def _listed_arguments(self, declaration: Declaration) -> tuple[Argument, ...] | Unknown:
        given, found = declaration.get("arguments"), []
        for entry in () if is_nothing(given) else self.rt.elements(given):
            name, description, required = (
                member(self.rt, entry, it) for it in ("name", "description", "required")
            )
            if not isinstance(name, str) or not isinstance(entry, Object):
                return texts.unknown(given if isinstance(given, Opaque) else entry)
            is_required = self.rt.truth(required)
            is_undescribed = (
                entry.place and entry.place.node.type == "object" and "description" not in entry.properties
            )
            argument = Argument(
                name=str.__str__(name),
                description=texts.text_fact(description),
                required=texts.unknown(required) if is_required is None else is_required,
                location=(name.place if isinstance(name, Traced) else declaration.site).span,
                schema={"type": "string"},
                assumed=texts.assumed(description=description),
                description_slot=texts.new_property(entry.place, "description")
                if is_undescribed and entry.place and len(entry.places) == len(entry.properties)
                else texts.slot_of(description),
            )
            found.append(argument)
        return tuple(found)


def _writing(item: Listed) -> object:
    place = item.declaration.options or item.declaration.site
    return place.file, place.node.id


def _location(declaration: Declaration, public: Value) -> Span:
    """The name where it is written for this primitive alone, even if a shared call registers it."""
    site = declaration.site.span
    if not isinstance(public, Traced) or public.place.file.name.endswith(".json"):
        return site
    return public.place.span


def _places(declaration: Declaration) -> dict[str, Span]:
    written, annotations = declaration.fields.places, declaration.get("annotations")
    places = {key: written[key].span for key in _PLACED if key in written and declaration.get(key)}
    hints = annotations.places if isinstance(annotations, Object) else {}
    return places | {f"annotations.{key}": place.span for key, place in hints.items()}


def _binding(item: Listed) -> Binding:
    declaration = item.declaration
    is_routed = declaration.kind == "template" and not declaration.is_listed
    position = 0 if item.owner.framework.dialect == "fastmcp" else 1
    return bind(
        declaration.get("uri"), function_of(declaration.get("handler")) if is_routed else None, position
    )
