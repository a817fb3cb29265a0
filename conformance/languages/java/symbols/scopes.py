"""What the names in one member of a class certainly mean. In any doubt, the answer is None."""

from collections import defaultdict
from functools import cached_property

from conformance.languages.java.symbols.names import Names
from conformance.languages.java.syntax.declarations import TYPE_KINDS, Class, Method, dotted, variables
from conformance.languages.java.syntax.parsing import Node

_DECLARATIONS = frozenset(
    {
        "local_variable_declaration",
        "formal_parameter",
        "spread_parameter",
        "enhanced_for_statement",
        "resource",
    }
)
_UNTYPED = frozenset(
    {"inferred_parameters", "type_pattern", "record_pattern_component", "catch_formal_parameter"}
)
_WITHOUT_MEMBERS = frozenset({"java.io.Serializable", "java.lang.Cloneable"})
# Annotations of these packages never add a member to the class that carries them.
_ADD_NO_MEMBER = (
    *("java.", "javax.", "jakarta.", "org.springframework.", "org.springaicommunity.", "org.mcpjava."),
    *("io.quarkus.", "io.quarkiverse.", "io.smallrye.", "io.micronaut.", "io.helidon.", "io.swagger."),
    *("com.fasterxml.", "dev.langchain4j.", "org.eclipse.microprofile.", "org.jspecify."),
)
_MAX_CHAIN = 30


def is_rewritten(names: Names, owner: Class) -> bool:
    """Lombok, or another processor, may add to it."""
    return owner.derived(_mentions_lombok) or any(
        not name.startswith(_ADD_NO_MEMBER) for name in names.annotated(owner, owner)
    )


def _mentions_lombok(owner: Class) -> bool:
    return "lombok" in owner.file.source.text


def is_wholly_known(names: Names, owner: Class) -> bool:
    """Its sources show every member, but for those that the language gives it."""
    return _WITHOUT_MEMBERS.issuperset(names.library_supertypes(owner)) and not any(
        each.file.problem or each.qualified in names.ambiguous or is_rewritten(names, each)
        for each in names.lineage(owner)
    )


class Member:
    """A method, a constructor or an initialiser. A local counts as visible in all of it."""

    def __init__(self, root: Node) -> None:
        self.nodes: list[Node] = []  # without the bodies of anonymous and local classes
        self.locals: dict[str, list[Node | None]] = defaultdict(list)  # with their types as written
        self.types: set[str] = set()  # local classes and type variables
        pending = [root]
        for node in pending:
            if node.kind in TYPE_KINDS:
                self.types.add(node.text_of("name"))
            elif node.children and node.kind != "class_body":
                self.nodes.append(node)
                self._declare(node)
                pending += node.children

    def _declare(self, node: Node) -> None:
        if node.kind in _DECLARATIONS:
            for each in variables(node):
                self.locals[each.name].append(None if each.dimensions else each.type)
        elif node.kind in _UNTYPED:
            for name in node.of_kind("identifier"):
                self.locals[name.text].append(None)
        elif node.kind == "lambda_expression":
            self.locals[node.text_of("parameters")].append(None)
        elif node.kind == "instanceof_expression":
            self.locals[node.text_of("name")].append(None)
        elif node.kind == "type_parameter":
            self.types.update(each.text for each in node.of_kind("type_identifier"))


class Scope:
    """A member, among the classes that its module sees."""

    def __init__(self, names: Names, owner: Class, member: Member) -> None:
        self._names = names
        self.owner = owner
        self.nodes, self.locals, self.types = member.nodes, member.locals, member.types

    @cached_property
    def is_closed(self) -> bool:
        """No bare name can come from a supertype that is not at hand, or from generated code."""
        return all(is_wholly_known(self._names, each) for each in self.owner.enclosing())

    def class_of(self, node: Node, depth: int = 0) -> Class | None:
        """The project's class of an expression, or the one that it names."""
        if depth > _MAX_CHAIN:
            return None
        match node.kind:
            case "this":
                return self.owner
            case "identifier":
                return self._class_of_name(node.text)
            case "object_creation_expression" if node.children[0].role == "type":
                return None if node.of_kind("class_body") else self.written(node.get("type"), self.owner)
            case "field_access" if holder := self.class_of(node.children[0], depth + 1):
                field = self._names.field(holder, node.text_of("field"))
                if field and len(node.children) == 2 and not field[1].dimensions:
                    return self.written(field[1].type, field[0])
            case "method_invocation" if len(found := self.targets(node, depth + 1)) == 1:
                if is_wholly_known(self._names, found[0].owner) and not found[0].node.get("type_parameters"):
                    return self.written(found[0].node.get("type"), found[0].owner)
        return None

    def targets(self, call: Node, depth: int = 0) -> list[Method]:
        """The methods of that name in the receiver's class and its supertypes."""
        receiver = call.get("object")
        holder = self.class_of(receiver, depth) if receiver else self.owner
        if holder is None or call.of_kind("super") or not is_wholly_known(self._names, holder):
            return []
        return [it for each in self._names.lineage(holder) for it in each.own_methods(call.text_of("name"))]

    def _class_of_name(self, name: str) -> Class | None:
        if self.owner.outer and not self.is_closed:
            return None
        found = {self.written(each, self.owner) for each in self.locals.get(name, ())}
        if field := self._names.visible_field(name, self.owner):
            found.add(None if field[1].dimensions else self.written(field[1].type, field[0]))
        if not found and self.is_closed and name not in self.types:
            return self._names.classes.get(self._names.resolve(name, self.owner))
        return found.pop() if len(found) == 1 else None

    def written(self, type_: Node | None, within: Class) -> Class | None:
        if type_ is None or type_.kind not in ("type_identifier", "scoped_type_identifier", "generic_type"):
            return None
        name = dotted(type_)
        if name.partition(".")[0] in self.types:
            return None
        found = self._names.classes.get(self._names.type(type_, within).name)
        # A type variable stands for its first bound, and may have others.
        return found if found and found.name == name.rpartition(".")[2] else None
