"""Turns an annotated method into a primitive. Each framework's subclass says where it differs."""

import json
from collections.abc import Collection, Iterable, Iterator
from typing import Any, ClassVar, Literal

from msgspec.structs import replace

from conformance.languages.java.frameworks.framework import Declaration, Sources, handler_of
from conformance.languages.java.frameworks.schemas import ARRAYS, schema_of
from conformance.languages.java.frameworks.templates import bind
from conformance.languages.java.interpreter.annotations import Annotation, slot_for_new_annotation
from conformance.languages.java.symbols.members import STRING
from conformance.languages.java.symbols.names import Type
from conformance.languages.java.syntax.declarations import Class, Declared, Method, Variable
from conformance.languages.java.syntax.parsing import Node
from conformance.model.facts import (
    Argument,
    Binding,
    Data,
    Flaw,
    Name,
    Presence,
    Primitive,
    Prompt,
    Resource,
    Schema,
    Text,
    Tool,
    Unknown,
)
from conformance.model.spans import Slot, Span

Kind = Literal["Tool", "Prompt", "Resource", "ResourceTemplate"]
Marked = tuple[Method, str, Node]  # a method, and one of its annotations with its full name

ELEMENT_NAME = "<<element name>>"
DEFAULT_HINTS = {
    "readOnlyHint": False,
    "destructiveHint": True,
    "idempotentHint": False,
    "openWorldHint": True,
}


def marked_methods(sources: Sources, classes: Iterable[Class], wanted: Collection[str]) -> Iterator[Marked]:
    """File by file, in order of position."""
    by_file: dict[str, list[Method]] = {}
    for owner in classes:
        by_file.setdefault(owner.file.source.name, []).extend(m for m in owner.methods if m.annotations)
    for methods in by_file.values():
        for method in sorted(methods, key=lambda method: method.node.start):
            for name, node in sources.names.annotations(method, method.owner):
                if name in wanted:
                    yield method, name, node


def packages_of(types: Iterable[str]) -> dict[str, frozenset[str]]:
    found: dict[str, frozenset[str]] = {}
    for full in types:
        package, _, name = full.rpartition(".")
        found[package] = found.get(package, frozenset()) | {name}
    return found


class Feature:
    """One annotated method."""

    kinds: ClassVar[dict[str, Kind]]  # by the annotation's full name
    schema_extras: ClassVar[Schema] = {}
    injected: ClassVar[Collection[str]] = ()  # types and annotations of parameters that no client sees
    strings_only = False  # it refuses a URI's variable in a parameter of another type
    description_attribute = "description"
    mime_attribute: ClassVar[str] = "mimeType"
    unnamed: ClassVar[tuple[str, ...]] = (ELEMENT_NAME,)  # names that stand for the Java one

    def __init__(self, sources: Sources, method: Method, name: str, node: Node) -> None:
        self.sources = sources
        self.names = sources.names
        self.method = method
        self.owner = method.owner
        self.annotation_name = name
        self.annotation = self.read(node)
        self.kind = self.kinds[name]
        self.places: dict[str, Span] = {}  # filled as the fields are read

    @classmethod
    def found_in(cls, sources: Sources, classes: Iterable[Class]) -> list["Feature"]:
        return [cls(sources, *marked) for marked in marked_methods(sources, classes, cls.kinds)]

    @classmethod
    def declared_in(cls, sources: Sources, classes: Iterable[Class]) -> Iterator[Declaration]:
        for feature in cls.found_in(sources, classes):
            primitive = feature.primitive()
            for server in feature.servers():
                yield Declaration(primitive, feature.owner, feature.method, server)
            for server in feature.possible_servers():
                possible = replace(primitive, presence="conditional") if primitive.listed else primitive
                yield Declaration(possible, feature.owner, feature.method, server)

    def read(self, node: Node) -> Annotation:
        return Annotation(node, self.owner, self.sources.values)

    def mark(self, declared: Declared, name: str) -> Annotation | None:
        node = self.names.annotated(declared, self.owner).get(name)
        return self.read(node) if node else None

    def type_of(self, parameter: Variable) -> Type:
        return self.names.type_of(parameter, self.owner)

    def takes(self, *types: str) -> bool:
        return any(self.type_of(parameter).name in types for parameter in self.method.parameters)

    def servers(self) -> list[str]:
        return [""]

    def possible_servers(self) -> list[str]:
        """Further ones, which a setting may add."""
        return []

    def presence(self) -> Presence:
        return "off" if self.owner.abstract else "served"

    def unserved(self) -> Flaw | None:
        return None

    def mismatches(self) -> Iterator[Flaw]:
        yield from ()

    def is_never_injected(self, held: Type) -> bool:
        """A later release may inject more of its own types, but none of the JDK's or the project's."""
        return bool(held.name) and (held.name in self.names.classes or _is_of_the_jdk(held))

    def naming(self) -> tuple[Annotation | None, str]:
        """The annotation and the attribute that give the public name."""
        return self.annotation, "name"

    def name_slot(self) -> Slot | None:
        annotation, attribute = self.naming()
        return annotation.slot(attribute) if annotation else None

    def given_name(self, annotation: Annotation | None, attribute: str = "name") -> Name | None:
        name = annotation.text(attribute) if annotation else None
        return None if name in self.unnamed else name

    def description(self) -> Text:
        return self.annotation.text(self.description_attribute)

    def title(self) -> Text:
        return self.annotation.text("title") or None

    def mime_type(self) -> Text:
        return self.annotation.text(self.mime_attribute) or None

    def primitive(self) -> Primitive:
        annotation, handler = self.annotation, handler_of(self.method)
        naming, attribute = self.naming()
        name = self.given_name(naming, attribute)
        unserved = self.unserved()
        common: dict[str, Any] = {
            "name": self.method.name if name is None else name,
            "named_after_handler": name is None,
            "description": self.description(),
            "title": self.title(),
            "location": (naming and naming.place(attribute)) or handler.location,
            "declaration": annotation.span,
            "handler": handler,
            "presence": "off" if unserved else self.presence(),
            "unserved": unserved,
            "mismatches": tuple(self.mismatches()),
            "name_slot": self.name_slot(),
            "description_slot": annotation.slot(self.description_attribute),
            "annotations": self.annotations(),
            "icons": self.icons(),
            "meta": self.meta(),
            "places": self.places,
        }
        if self.kind == "Tool":
            return Tool(
                **common,
                arguments=self.arguments(),
                output_schema=self.output_schema(),
                schema_extras=self.schema_extras,
            )
        if self.kind == "Prompt":
            return Prompt(**common, arguments=self.arguments())
        attribute = "uri" if self.kind == "Resource" else "uriTemplate"
        uri = annotation.text(attribute)
        if uri is None:
            uri = Unknown(self.owner.file.quote(annotation.node))
        return Resource(
            **common,
            uri=uri,
            is_template=self.is_template(uri),
            binding=self._binding(uri),
            mime_type=self.mime_type(),
            uri_slot=annotation.slot(attribute),
        )

    def note_place(self, field: str, written: Annotation, attribute: str = "") -> None:
        if place := written.place(attribute) if attribute else written.span:
            self.places[field] = place

    def annotations(self) -> Data | Unknown:
        written = self.annotation.nested("annotations")
        return self.hints_in(written) if written else {}

    def hints_in(self, written: Annotation) -> Data:
        hints = {key: written.flag(key, default) for key, default in DEFAULT_HINTS.items()}
        title = written.text("title")
        return self.annotations_at(written, {"title": title, **hints} if title else hints)

    def annotations_at(self, written: Annotation, values: Data) -> Data:
        self.note_place("annotations", written)
        for key in values:
            self.note_place(f"annotations.{key}", written, key)
        return values

    def output_schema(self) -> Schema | Unknown | None:
        return None

    def icons(self) -> list[Data | Unknown] | Unknown:
        return []

    def meta(self) -> Data | Unknown:
        return {}

    def result_type(self, *wrappers: str) -> Type:
        """What the method returns, or promises inside one of the wrappers."""
        returned = self.names.type(self.method.node.get("type"), self.owner)
        return returned.argument(0) if returned.name in wrappers else returned

    def is_template(self, uri: Name) -> bool:
        return self.kind == "ResourceTemplate"

    def bind(self, uri: str, parameters: tuple[str, ...]) -> Binding:
        return bind(uri, parameters)

    def _binding(self, uri: Name) -> Binding | Unknown:
        arguments = self.arguments()
        if isinstance(arguments, Unknown):
            return arguments
        parameters = tuple(argument.name for argument in arguments)
        if not self.is_template(uri):
            return Binding(parameters=parameters, unmatched_parameters=parameters)
        if isinstance(uri, Unknown):
            return uri
        binding = self.bind(uri, parameters)
        refused = tuple(
            f"{held.simple_name} {parameter.name}"
            for parameter in (self.method.parameters if self.strings_only else ())
            if (held := self.type_of(parameter)) != STRING and not self.is_injected(parameter)
            if self.is_never_injected(held)
        )
        return replace(binding, unmatched_parameters=binding.unmatched_parameters or refused)

    def is_injected(self, parameter: Variable) -> bool:
        marks = self.names.annotated(parameter, self.owner)
        return any(name in self.injected for name in (self.type_of(parameter).name, *marks))

    def arguments(self) -> tuple[Argument, ...] | Unknown:
        written = self.method.node.get("parameters")
        if written and written.broken:
            return Unknown(self.owner.file.quote(written))
        arguments = []
        for parameter in self.method.parameters:
            if not self.is_injected(parameter):
                argument = self._argument(parameter)
                if isinstance(argument, Unknown):
                    return argument
                arguments.append(argument)
        return tuple(arguments)

    def _argument(self, parameter: Variable) -> Argument | Unknown:
        annotation = self.mark(parameter, self.argument_annotation())
        name = self.argument_name(annotation)
        if isinstance(name, Unknown):
            return name
        description, slot = self.argument_description(parameter, annotation)
        return Argument(
            name=self.compiled_name(parameter) if name is None else name,
            description=description,
            required=self.required(parameter, annotation),
            location=self.owner.file.span(parameter.identifier),
            parameter=parameter.name,
            schema=self.schema(parameter, annotation),
            description_slot=slot,
        )

    def compiled_name(self, parameter: Variable) -> str:
        """The name by which the framework knows a parameter that no annotation names."""
        return parameter.name

    def argument_annotation(self) -> str:
        return f"{self.annotation_name}Arg"

    def argument_name(self, annotation: Annotation | None) -> Name | None:
        return self.given_name(annotation)

    def argument_description(
        self, parameter: Variable, annotation: Annotation | None
    ) -> tuple[Text, Slot | None]:
        return self.described_by(parameter, annotation, "description")

    def described_by(
        self, parameter: Variable, annotation: Annotation | None, attribute: str
    ) -> tuple[Text, Slot | None]:
        if annotation:
            return annotation.text(attribute), annotation.slot(attribute)
        return None, slot_for_new_annotation(parameter, self.owner, self.argument_annotation(), attribute)

    def required(self, parameter: Variable, annotation: Annotation | None) -> bool | Unknown:
        return annotation.flag("required", True) if annotation else True

    def schema(self, parameter: Variable, annotation: Annotation | None) -> Schema | Unknown:
        return schema_of(self.type_of(parameter), self.sources)

    def plain_schema(self, parameter: Variable) -> Schema | Unknown:
        """For a framework whose own way of describing the project's types is not modelled."""
        declared = element = self.type_of(parameter)
        while element.name in ARRAYS or element.name == "java.util.Optional":
            element = element.argument(0)
        return (
            Unknown(str(declared))
            if element.name in self.names.classes
            else schema_of(declared, self.sources)
        )


def _is_of_the_jdk(held: Type) -> bool:
    return held.name.startswith("java.") or "." not in held.name


def json_in(text: Text) -> Any:
    try:
        return json.loads(text) if isinstance(text, str) else text
    except (ValueError, RecursionError):
        return Unknown(str(text)[:80])
