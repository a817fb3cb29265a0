"""Which classes Spring makes beans of, and which `@Tool` objects and callbacks reach its MCP server."""

import re
from functools import cached_property

from conformance.languages.java.frameworks.framework import Declaration, Sources, handler_of
from conformance.languages.java.frameworks.schemas import Dialect, schema_of
from conformance.languages.java.frameworks.wiring import Handed, Trace, traces
from conformance.languages.java.interpreter.annotations import slot_of
from conformance.languages.java.symbols.names import Type
from conformance.languages.java.symbols.usage import nodes_near, uses_package
from conformance.languages.java.syntax.declarations import Class, Declared, Method, dotted
from conformance.languages.java.syntax.parsing import Node
from conformance.model.facts import Argument, Flaw, Name, Presence, Tool, Unknown
from conformance.model.spans import Span

_AI = "org.springframework.ai"
_CONTEXT = "org.springframework.context.annotation"
_CALLBACK = f"{_AI}.tool.ToolCallback"
_METHOD_PROVIDER = f"{_AI}.tool.method.MethodToolCallbackProvider"
_FUNCTION = f"{_AI}.tool.function.FunctionToolCallback"
_BUILT = (_FUNCTION, f"{_AI}.tool.method.MethodToolCallback")
_SERVED = {
    _CALLBACK,
    f"{_CALLBACK}Provider",
    f"{_AI}.tool.StaticToolCallbackProvider",
    _METHOD_PROVIDER,
    *_BUILT,
}
_HELPERS = (f"{_AI}.support.ToolCallbacks", f"{_AI}.tool.ToolCallbacks")
_TAKE_OBJECTS = {f"{_METHOD_PROVIDER}.Builder.toolObjects", *(f"{each}.from" for each in _HELPERS)}
_CONVERTER = f"{_AI}.mcp.McpToolUtils."
_CONVERTED = ("ToolSpecification", "ToolRegistration")
_MAY_NOT_RUN = ("lambda_expression", "if_statement", "ternary_expression", "switch_expression")
_FACTORY_SIGNS = {"method_declaration": "type", "method_invocation": "object", "field_access": "object"}
_OTHER_BEAN_SOURCES = ("ImportResource", "includeFilters", "registerBean", "registerBeanDefinition")
_NO_STEREOTYPE = ("java.", "lombok.")
_APPLICATION = "org.springframework.boot.autoconfigure.SpringBootApplication"
_NO_BEARING_ON_SCANS = (
    *("java.lang.", "lombok.", "io.micrometer.", "jakarta.transaction."),
    *("org.springframework.transaction.", "org.springframework.validation."),
)
_STEREOTYPES = {f"org.springframework.stereotype.{name}" for name in ("Component", "Service", "Repository")}
_OWN_SCANS = ("ComponentScan", "scanBasePackage", "@Import")

WIRING_TYPES = (*_SERVED, *_HELPERS)


def is_bean(sources: Sources, owner: Class) -> bool:
    """False only when nothing could make it one: any annotation may be a stereotype."""
    marks = sources.names.annotated(owner, owner)
    return any(not name.startswith(_NO_STEREOTYPE) for name in marks) or sources.names.is_built(owner)


def _may_be_made(sources: Sources, owner: Class) -> bool:
    """With neither a stereotype nor `new`: by a factory, from XML, or by a scan's own filter."""
    files = sources.names.files
    return any(
        dotted(node.get(role)).rpartition(".")[2] == owner.name
        for node in nodes_near(files, owner.name)
        if (role := _FACTORY_SIGNS.get(node.kind))
    ) or any(node.text == word for word in _OTHER_BEAN_SOURCES for node in nodes_near(files, word))


def applications(sources: Sources) -> list[Class]:
    """The module's own. One with none may be a library, which another configures and wires."""
    files = (file for file in sources.files if "SpringBootApplication" in file.source.text)
    return [it for file in files for it in file.types if _APPLICATION in sources.names.annotated(it, it)]


def is_scanned(sources: Sources, owner: Class) -> bool:
    """It is a plain component, and the application is sure to find it."""
    marks = {it for it in sources.names.annotated(owner, owner) if not it.startswith(_NO_BEARING_ON_SCANS)}
    if len(marks) != 1 or not marks <= _STEREOTYPES or owner.abstract or owner.outer:
        return False
    return any(
        f"{owner.file.package}.".startswith(f"{each.file.package}.")
        and not any(word in each.file.source.text for word in _OWN_SCANS)
        for each in applications(sources)
    )


def why_no_bean(sources: Sources, owner: Class) -> Flaw | None:
    """Nothing makes it one: it has no stereotype, or lies outside the packages that are scanned."""
    names = sources.names
    if owner.abstract or names.subclasses(owner) or not (roots := applications(sources)):
        return None
    if is_bean(sources, owner):
        is_outside = names.annotated(owner, owner).keys() <= _STEREOTYPES and not any(
            f"{owner.file.package}.".startswith(f"{each.file.package}.") or not each.file.package
            for each in roots
        )
        if not is_outside or names.is_built(owner):
            return None
        if any(
            word in file.source.text for file in names.files for word in (*_OWN_SCANS, "AutoConfiguration")
        ):
            return None
    if _may_be_made(sources, owner):
        return None
    return Flaw("not-a-bean", owner.file.span(owner.identifier), owner.name)


def why_only_inherited(sources: Sources, method: Method) -> Flaw | None:
    owner, heirs = method.owner, sources.names.subclasses(method.owner)
    if owner.kind != "class" or not owner.abstract or any(each.own_methods(method.name) for each in heirs):
        return None
    bean = next((each for each in heirs if not each.abstract and is_bean(sources, each)), None)
    return Flaw("inherited", owner.file.span(method.identifier), bean.name) if bean else None


def conditional(sources: Sources, declared: Declared, scope: Class) -> bool:
    return any(
        name.startswith("org.springframework.")
        and name.rpartition(".")[2].startswith(("Conditional", "Profile"))
        for name in sources.names.annotated(declared, scope)
    )


class Wiring:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._sure, self._unsure = Handed(), Handed()
        self._has_model = uses_package(sources.files, f"{_AI}.chat.client") or any(
            "ChatModel" in file.imports for file in sources.files
        )
        self.explicit = False  # the code itself converts callbacks for an MCP server
        self.borrowed: list[Class] = []  # handed over here, wherever they are declared
        self.callbacks: list[Declaration] = []
        self.providers: list[tuple[Span, list[Class]]] = []  # sure to be built, with their objects
        self._followed: set[Node] = set()
        for trace in traces(sources, ("ToolCallback", *_CONVERTED)):
            self._add(trace)

    @property
    def for_server(self) -> bool:
        """Callbacks are published, and no model of the project's own could be their consumer."""
        return not self._has_model and bool(self._sure != Handed() or self._unsure != Handed())

    def presence(self, owner: Class) -> Presence | None:
        """None for the local functions of a model."""
        if owner in self._sure.classes and not owner.abstract:
            if not is_bean(self._sources, owner):
                return "conditional" if _may_be_made(self._sources, owner) else "off"
            return "conditional" if conditional(self._sources, owner, owner) else "served"
        possible = self._sure.possible | self._unsure.classes | self._unsure.possible
        heirs = self._sources.names.subclasses(owner)
        if owner in possible or self._sure.unresolved or self._unsure.unresolved:
            return "conditional"
        if any(each in self._sure.classes or each in possible for each in heirs):
            return "off"  # only the methods that the object's own class declares are scanned
        return None if self._has_model else "off"

    def why_unserved(self, method: Method) -> Flaw | None:
        """For a `@Tool` method that is off."""
        sources, owner = self._sources, method.owner
        if owner in self._sure.classes and not owner.abstract:
            return why_no_bean(sources, owner)
        if owner.abstract or sources.names.subclasses(owner):
            return why_only_inherited(sources, method)
        if not applications(sources) or self._may_be_wired_elsewhere:
            return None
        return Flaw("not-wired", owner.file.span(owner.identifier), owner.name)

    @cached_property
    def _may_be_wired_elsewhere(self) -> bool:
        """By code that was not followed, or that looks for the annotation itself."""
        files = self._sources.names.files
        return any(
            (node.text_of("name") == "toolObjects" and node not in self._followed)
            or (dotted(node.get("object")) == "ToolCallbacks" and node not in self._followed)
            or (node.kind == "method_reference" and dotted(node.children[0]) == "ToolCallbacks")
            or (node.kind == "class_literal" and dotted(node) == "Tool")
            or node.text_of("name") in ("toolObject", "defaultTools")
            for node in nodes_near(files, "Tool")
        )

    def _add(self, trace: Trace) -> None:
        method, names = trace.method, self._sources.names
        returned = names.type(method.node.get("type"), method.owner)
        gives = bool({returned.name, returned.argument(0).name} & _SERVED)
        converts = any(
            callee.startswith(_CONVERTER) and word in callee
            for callee in trace.callees.values()
            for word in _CONVERTED
        )
        if not gives and not converts:
            return
        own = method.owner.file in self._sources.files
        self.explicit |= converts and own
        sure = (converts or f"{_CONTEXT}.Bean" in names.annotated(method, method.owner)) and not any(
            conditional(self._sources, each, method.owner) for each in (method, method.owner)
        )
        branches = [node for node in method.node.walk() if node.kind in _MAY_NOT_RUN]

        def always(call: Node) -> bool:
            return sure and not any(each.start <= call.start < each.end for each in branches)

        here = Handed()
        for call in trace.calls_to(_TAKE_OBJECTS):
            trace.add_objects(call.inside("arguments"), self._sure if always(call) else self._unsure)
            trace.add_objects(call.inside("arguments"), here)
            self._followed.add(call)
            if own and always(call) and "try" not in {node.kind[:3] for node in method.node.walk()}:
                given = Handed()
                trace.add_objects(call.inside("arguments"), given)
                place = method.owner.file.span(call.get("arguments") or call)
                self.providers.append((place, sorted(given.classes, key=lambda each: each.qualified)))
        if own:
            self.borrowed += sorted(here.classes, key=lambda each: each.qualified)
            for call in trace.calls_to([f"{each}.builder" for each in _BUILT]):
                tool = _built_tool(self._sources, trace, call, "served" if always(call) else "conditional")
                self.callbacks.append(Declaration(tool, method.owner, method))


def _built_tool(sources: Sources, trace: Trace, start: Node, presence: Presence) -> Tool:
    method: Method = trace.method
    file = method.owner.file
    following = {node.get("object"): node for node in trace.callees}
    links = [start]
    while links[-1] in following and links[-1].text_of("name") != "build":
        links.append(following[links[-1]])
    given = {link.text_of("name"): link.inside("arguments")[0] for link in links if link.inside("arguments")}

    def text(setter: str) -> Name:
        value = trace.values.get(given[setter]) if setter in given else None
        return value.constant if value and isinstance(value.constant, str) else Unknown(file.quote(start))

    name, description = text("builder"), text("description")
    if "description" not in given and links[-1].text_of("name") == "build" and isinstance(name, str):
        description = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()  # Spring spells the name out
    input_type = given.get("inputType", start)
    arguments = None if "inputSchema" in given else _fields(sources, trace.type_at(input_type).argument(0))
    return Tool(
        name=name,
        description=description,
        arguments=Unknown(file.quote(input_type)) if arguments is None else arguments,
        location=file.span(given.get("builder", start)),
        declaration=file.span(links[-1]),
        handler=handler_of(method),
        presence=presence,
        name_slot=slot_of(file, given.get("builder")),
        description_slot=slot_of(file, given.get("description")),
    )


def _fields(sources: Sources, input_type: Type) -> tuple[Argument, ...] | None:
    """A function's arguments are the properties of its input type."""
    owner = sources.names.classes.get(input_type.name)
    schema = schema_of(
        input_type, sources, Dialect(formats=True, field_annotation=f"{_AI}.tool.annotation.ToolParam")
    )
    if owner is None or isinstance(schema, Unknown) or "properties" not in schema:
        return None
    return tuple(
        Argument(
            name=name,
            description=described.get("description"),
            required=name in schema.get("required", ()),
            location=owner.file.span(owner.fields.get(name, owner).identifier),
            schema={key: value for key, value in described.items() if key != "description"},
        )
        for name, described in schema["properties"].items()
    )
