"""What one file declares. It depends on no other file, so it is worked out once."""

from collections.abc import Callable, Mapping
from typing import Any, Self, TypeVar, cast

from msgspec import Struct, field

from conformance.languages.java.syntax.parsing import Node, parse
from conformance.languages.java.syntax.refusals import syntax_problem
from conformance.model.facts import Problem
from conformance.model.spans import Span
from conformance.source.files import SourceFile

T = TypeVar("T")
TYPE_KINDS = {
    "class_declaration": "class",
    "interface_declaration": "interface",
    "enum_declaration": "enum",
    "record_declaration": "record",
    "annotation_type_declaration": "annotation",
}
_CONSTRUCTORS = ("constructor_declaration", "compact_constructor_declaration")
_MAX_NESTING = 40


class JavaFile(Struct, eq=False):
    source: SourceFile
    problem: Problem | None
    package: str = ""
    imports: dict[str, str] = {}
    wildcards: list[str] = []
    static_imports: dict[str, list[str]] = {}  # member -> its owners
    static_wildcards: list[str] = []
    types: list["Class"] = []  # nested ones too, in order of position

    def span(self, node: Node) -> Span:
        return self.source.span(node.start, node.end)

    def quote(self, node: Node) -> str:
        return " ".join(self.source.text[node.start : min(node.end, node.start + 120)].split())


class Declared(Struct, eq=False, kw_only=True):
    node: Node
    identifier: Node
    keywords: set[str] = field(default_factory=set)
    annotations: list[Node] = []

    @property
    def name(self) -> str:
        return self.identifier.text


class Definition(Declared, eq=False, kw_only=True):
    """A class or a method."""

    _derived: dict[Callable[..., Any], Any] = {}

    @property
    def type_variables(self) -> Mapping[str, Node | None]:
        """Each with its first bound."""
        return self.derived(_type_variables)

    def derived(self, compute: Callable[[Self], T]) -> T:
        """`compute(self)`, worked out once. Mutants share it, so it must depend on no other file."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        return cast(T, self._derived[compute])


class Variable(Declared, eq=False, kw_only=True):
    """A field, an enum constant, a parameter or a local."""

    type: Node | None
    dimensions: int = 0  # beyond those of `type`: `int a[]`, `int... a`
    value: Node | None = None


class Method(Definition, eq=False, kw_only=True):
    owner: "Class"
    key: str
    parameters: list[Variable]

    @property
    def body(self) -> Node | None:
        return self.node.get("body")

    @property
    def variadic(self) -> bool:
        return bool(self.parameters) and self.parameters[-1].node.kind == "spread_parameter"


class Class(Definition, eq=False, kw_only=True):
    """A class, an interface, an enum, a record or an annotation type."""

    file: JavaFile
    outer: "Class | None"
    qualified: str
    kind: str
    supertypes: list[Node] = []
    fields: dict[str, Variable] = {}
    methods: list[Method] = []
    constructors: list[Method] = []
    initialisers: list[Node] = []  # field values, enum constants and blocks
    _methods_by_name: dict[str, list[Method]] = {}

    def own_methods(self, name: str) -> list[Method]:
        if not self._methods_by_name:
            for method in self.methods:
                self._methods_by_name.setdefault(method.name, []).append(method)
        return self._methods_by_name.get(name, [])

    @property
    def abstract(self) -> bool:
        return self.kind == "interface" or "abstract" in self.keywords

    def enclosing(self) -> list["Class"]:
        """Itself, then the classes round it."""
        return [self, *self.outer.enclosing()] if self.outer else [self]


def declarations(source: SourceFile) -> JavaFile:
    syntax = source.derived(parse)
    file = JavaFile(source, source.derived(syntax_problem))
    for child in syntax.root.children:
        for node in child.children if child.kind == "ERROR" else [child]:
            if node.kind == "package_declaration" and node.children:
                file.package = dotted(node.children[-1])
            elif node.kind == "import_declaration":
                _add_import(file, node)
            elif node.kind in TYPE_KINDS:
                _add_class(file, node, None)
    return file


def dotted(node: Node | None) -> str:
    """A name as written, without type arguments or annotations."""
    if node and not node.children:
        return node.text if node.kind.endswith("identifier") else ""
    parts, pending = [], [node] if node else []
    while pending:
        part = pending.pop()
        if part.kind.endswith("identifier") and part.text:
            parts.append(part.text)
        elif part.kind not in ("type_arguments", "annotation", "marker_annotation"):
            pending += reversed(part.children)
    return ".".join(parts)


def variables(node: Node) -> list[Variable]:
    """What a field, local, parameter, resource or loop header declares."""
    keywords, annotations = _modifiers(node)
    declared_type = node.get("type") or next(
        (child for child in node.children if child.kind.endswith(("_type", "type_identifier"))), None
    )
    return [
        Variable(
            node=node,
            identifier=name,
            keywords=keywords,
            annotations=annotations,
            type=declared_type,
            dimensions=(part.get("dimensions") is not None) + (node.kind == "spread_parameter"),
            value=part.get("value"),
        )
        for part in node.of_kind("variable_declarator") or [node]
        if (name := part.get("name"))
    ]


def _type_variables(generic: Definition) -> dict[str, Node | None]:
    return {
        name.text: next((bound.children[0] for bound in each.of_kind("type_bound") if bound.children), None)
        for group in generic.node.of_kind("type_parameters")
        for each in group.children
        for name in each.of_kind("type_identifier")
    }


def _modifiers(node: Node) -> tuple[set[str], list[Node]]:
    written = [each for group in node.of_kind("modifiers") for each in group.children]
    return {each.kind for each in written}, [each for each in written if each.kind.endswith("annotation")]


def _add_import(file: JavaFile, node: Node) -> None:
    name, static = dotted(node), node.of_kind("static")
    owner, _, last = name.rpartition(".")
    if node.of_kind("asterisk"):
        (file.static_wildcards if static else file.wildcards).append(name)
    elif static:
        file.static_imports.setdefault(last, []).append(owner)
    else:
        file.imports[last] = name


def _add_class(file: JavaFile, node: Node, outer: Class | None) -> None:
    name = node.get("name")
    if name is None or (outer and len(outer.enclosing()) > _MAX_NESTING):
        return
    prefix = outer.qualified if outer else file.package
    keywords, annotations = _modifiers(node)
    owner = Class(
        node=node,
        identifier=name,
        keywords=keywords,
        annotations=annotations,
        file=file,
        outer=outer,
        qualified=f"{prefix}.{name.text}" if prefix else name.text,
        kind=TYPE_KINDS[node.kind],
    )
    file.types.append(owner)
    for clause in node.of_kind("superclass", "super_interfaces", "extends_interfaces"):
        for each in clause.children:
            owner.supertypes += each.children if each.kind == "type_list" else [each]
    owner.fields.update((each.name, each) for each in _parameters(node))
    for child in node.inside("body"):
        for member in child.children if child.kind in ("enum_body_declarations", "ERROR") else [child]:
            _add_member(owner, member)


def anonymous_class(body: Node, supertype: Node, outer: Class) -> Class:
    """Its file does not list it."""
    owner = Class(
        node=body,
        identifier=outer.identifier,
        file=outer.file,
        outer=outer,
        qualified=f"{outer.qualified}${body.start}",
        kind="class",
        supertypes=[supertype],
    )
    for member in body.children:
        if member.kind not in TYPE_KINDS:
            _add_member(owner, member)
    return owner


def _parameters(node: Node) -> list[Variable]:
    written = [each for each in node.inside("parameters") if each.kind != "receiver_parameter"]
    return [variable for each in written for variable in variables(each) if variable.name != "this"]


def _add_member(owner: Class, node: Node) -> None:
    if node.kind in TYPE_KINDS:
        _add_class(owner.file, node, owner)
    elif node.kind in ("field_declaration", "constant_declaration", "enum_constant"):
        for variable in variables(node):
            owner.fields[variable.name] = variable
            if node.kind != "field_declaration":
                variable.keywords |= {"static", "final"}
            if node.kind == "enum_constant":
                variable.type = owner.identifier
                owner.initialisers.append(node)
            elif variable.value:
                owner.initialisers.append(variable.value)
    elif node.kind in ("block", "static_initializer"):
        owner.initialisers.append(node)
    elif node.kind in ("method_declaration", *_CONSTRUCTORS) and (name := node.get("name")):
        keywords, annotations = _modifiers(node)
        compact = node.kind == "compact_constructor_declaration"
        rank = len(owner.methods) + len(owner.constructors)
        (owner.constructors if node.kind in _CONSTRUCTORS else owner.methods).append(
            Method(
                node=node,
                identifier=name,
                keywords=keywords,
                annotations=annotations,
                owner=owner,
                key=f"{owner.qualified}.{name.text}#{rank}",
                parameters=_parameters(owner.node if compact else node),
            )
        )
