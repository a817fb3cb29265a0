"""Micronaut MCP: the `search` and `fetch` tools, which it serves for a bean of the matching interface."""

from collections.abc import Iterator
from typing import NamedTuple

from conformance.languages.java.frameworks.features import DEFAULT_HINTS
from conformance.languages.java.frameworks.framework import Declaration, Sources, handler_of
from conformance.languages.java.interpreter.annotations import slot_of
from conformance.languages.java.syntax.declarations import Class, Declared, Method
from conformance.languages.java.syntax.parsing import Node
from conformance.model.facts import Argument, Name, Presence, Tool, Unknown
from conformance.model.spans import Slot


class _Interface(NamedTuple):
    name: str  # of the tool by default, and of the method that answers
    description: str
    argument: str
    argument_description: str

    @property
    def stem(self) -> str:
        return f"io.micronaut.mcp.server.tools.{self.name}.{self.name.title()}"

    @property
    def defaults(self) -> dict[str, str]:
        return {"name": self.name, "title": self.name.title(), "description": self.description}


# The texts are those that the framework serves.
_INTERFACES = (
    _Interface(
        "search",
        "Returns a list of relevant search results, given a user's query.",
        "query",
        "A single query string.",
    ),
    _Interface(
        "fetch",
        "This tool retrieves the full contents of a search result document or item.",
        "id",
        "search document unique identifier",
    ),
)
TYPES = (
    *(f"{each.stem}{part}" for each in _INTERFACES for part in ("Tool", "Request", "Response")),
    f"{_INTERFACES[0].stem}Result",
)
CONSTANTS = {
    f"{each.stem}Tool.DEFAULT_{field.upper()}": text
    for each in _INTERFACES
    for field, text in each.defaults.items()
}


def bean_presence(sources: Sources, owner: Class, *producers: Declared) -> Presence:
    marks = [sources.names.annotated(each, owner) for each in (owner, *producers)]
    if owner.abstract or any(
        not each or "io.micronaut.context.annotation.Requires" in each for each in marks
    ):
        return "conditional"  # a subclass or a factory may make a bean of it
    return "served"


def interface_tools(sources: Sources) -> Iterator[Declaration]:
    for interface in _INTERFACES:
        implemented = list(_implementations(sources, interface))
        yield from implemented
        yield from _produced(sources, interface, has_classes=bool(implemented))


def _implementations(sources: Sources, interface: _Interface) -> Iterator[Declaration]:
    names, implemented = sources.names, f"{interface.stem}Tool"
    direct = (
        it for it in names.classes.values() if any(each.name == implemented for each in names.supertypes(it))
    )
    heirs = {each for owner in direct for each in (owner, *names.subclasses(owner))}
    for owner in sources.classes:
        if owner.abstract or owner not in heirs:
            continue
        if handler := _inherited(sources, owner, interface.name, 2):
            texts, slots = {}, {}
            for field, default in interface.defaults.items():
                texts[field], slots[field] = _getter_result(sources, owner, field, default)
            tool = _tool(interface, handler, bean_presence(sources, owner), texts, slots)
            yield Declaration(tool, handler.owner, handler)


def _produced(sources: Sources, interface: _Interface, *, has_classes: bool) -> Iterator[Declaration]:
    """By a factory's method, unless what it makes is one of the classes already listed."""
    for owner in sources.classes:
        if "io.micronaut.context.annotation.Factory" not in sources.names.annotated(owner, owner):
            continue
        for method in owner.methods:
            if sources.names.type(method.node.get("type"), owner).name != f"{interface.stem}Tool":
                continue
            result = _only_result(method)
            texts: dict[str, Name]
            if result and result.kind in ("lambda_expression", "method_reference"):
                texts = {**interface.defaults}
            elif has_classes and not any(node.kind == "class_body" for node in method.node.walk()):
                continue
            else:
                texts = dict.fromkeys(interface.defaults, Unknown(f"{method.name}()"))
            presence = bean_presence(sources, owner, method)
            yield Declaration(_tool(interface, method, presence, texts, {}), owner, method)


def _inherited(sources: Sources, owner: Class, name: str, arity: int) -> Method | None:
    methods = (method for each in sources.names.lineage(owner) for method in each.own_methods(name))
    return next((method for method in methods if method.body and len(method.parameters) == arity), None)


def _only_result(method: Method) -> Node | None:
    statements = method.body.children if method.body else []
    is_one_return = [each.kind for each in statements] == ["return_statement"]
    return next(iter(statements[0].children), None) if is_one_return else None


def _getter_result(sources: Sources, owner: Class, field: str, default: str) -> tuple[Name, Slot | None]:
    getter = _inherited(sources, owner, f"get{field.title()}", 0)
    if getter is None:
        # Lombok writes a getter for a field.
        return Unknown(field) if sources.names.field(owner, field) and _uses_lombok(owner) else default, None
    result = _only_result(getter)
    value = sources.values.of(result, getter.owner)
    return value if isinstance(value, str) else Unknown(f"{getter.name}()"), slot_of(
        getter.owner.file, result
    )


def _uses_lombok(owner: Class) -> bool:
    return "lombok." in owner.file.source.text


def _tool(
    interface: _Interface,
    method: Method,
    presence: Presence,
    texts: dict[str, Name],
    slots: dict[str, Slot | None],
) -> Tool:
    handler, name_slot = handler_of(method), slots.get("name")
    argument = Argument(
        name=interface.argument,
        description=interface.argument_description,
        required=True,
        location=handler.location,
        schema={"type": "string"},
    )
    hints = {"title": texts["title"], **DEFAULT_HINTS, "readOnlyHint": True, "destructiveHint": False}
    return Tool(
        name=texts["name"],
        title=texts["title"],
        description=texts["description"],
        location=name_slot.span if name_slot else handler.location,
        declaration=handler.location,
        handler=handler,
        presence=presence,
        name_slot=name_slot,
        description_slot=slots.get("description"),
        annotations=hints,
        arguments=(argument,),
        output_schema=Unknown(f"{interface.name.title()}Response"),
    )
