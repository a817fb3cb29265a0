"""Evaluates expressions."""

from abc import abstractmethod
from functools import partial

from conformance.languages.java.interpreter.constants import binary
from conformance.languages.java.interpreter.objects import Objects
from conformance.languages.java.interpreter.state import Outcomes
from conformance.languages.java.interpreter.trees import text_in
from conformance.languages.java.interpreter.values import (
    Call,
    Cell,
    Function,
    Instance,
    Items,
    Json,
    Scope,
    Site,
    Table,
    TypeName,
    Value,
    is_constant,
    is_open,
    merged,
    options_of,
)
from conformance.languages.java.symbols.library import looks_like_type
from conformance.languages.java.syntax.declarations import Class, Variable, dotted
from conformance.languages.java.syntax.literals import Constant, literal
from conformance.languages.java.syntax.parsing import Node

_CALL = "method_invocation"
_BOOLEANS = {"java.lang.Boolean.TRUE": True, "java.lang.Boolean.FALSE": False}
_ENUMS = (".McpSchema.Role",)


def truth(value: Value) -> bool | None:
    """None if it cannot be decided, or if a setting decides."""
    return value.data if isinstance(value.data, bool) and not value.setting else None


class Expressions(Objects):
    @abstractmethod
    def switch(self, node: Node, scope: Scope, yields: bool) -> Outcomes: ...

    def evaluate(self, node: Node | None, scope: Scope) -> Value:
        self.spend()
        site = Site(node or scope.owner.identifier, scope)
        if node is None or node.broken:
            return site.opaque()
        match node.kind:
            case "identifier":
                return self._name(site)
            case "method_invocation":
                return self._chain(site)
            case "string_literal":
                self.spend_on_text(len(node.text))
            case "null_literal":
                return site.of(None)
            case "this" | "super":
                return scope.this or site.opaque()
            case "field_access":
                return self._field(site)
            case "parenthesized_expression" | "cast_expression":
                return self.evaluate(node.children[-1], scope)
            case "object_creation_expression":
                return self._new(site)
            case "binary_expression":
                return self._binary(site)
            case "unary_expression":
                operand = self.evaluate(node.get("operand"), scope)
                left, sign = (
                    (False, "==") if node.text_of("operator") == "!" else (0, node.text_of("operator"))
                )
                return self.operate(sign, site.of(left), operand, site)
            case "ternary_expression":
                return self._ternary(site)
            case "assignment_expression" | "update_expression":
                return self._assign(site)
            case "lambda_expression":
                return site.of(Function(site))
            case "method_reference":
                return site.of(Function(site, self.evaluate(node.children[0], scope)))
            case "type_identifier" | "scoped_type_identifier" | "generic_type" | "array_type":
                return site.of(TypeName(self.names.type(node, scope.owner).name))
            case "class_literal":
                return site.of(TypeName(self.names.type(node.children[0], scope.owner).name, True))
            case "array_initializer" | "element_value_array_initializer":
                return self.items(site, [self.evaluate(each, scope) for each in node.children], "array")
            case "array_creation_expression":
                return self._array(site)
            case "array_access":
                array, index = (self.evaluate(each, scope) for each in node.children)
                return self.library(Call(site, "get", array, [index]))
            case "instanceof_expression":
                value = self.evaluate(node.children[0], scope)
                return self.matches(value, node.get("right"), node.get("name"), site)
            case "switch_expression":
                inner = Scope(scope.owner, scope.method, scope.this, scope)
                self.switch(node, inner, yields=True)
                return merged(inner.returned, site)
        constant = literal(node)
        return site.opaque() if constant is None else site.of(constant)

    def variable(self, name: str, scope: Scope) -> Cell | None:
        for each in scope.outwards():
            if name in each.cells:
                return each.cells[name]
            is_outermost = each.parent is None or each.parent.owner is not each.owner
            if is_outermost and each.this and (found := self.names.field(each.owner, name)):
                cells: dict[str, Cell] = (
                    self.statics(found[0]) if self.is_static(*found) else each.this.data.fields
                )
                return cells.get(name)
        found = self.names.visible_field(name, scope.owner)
        return self.statics(found[0]).get(name) if found else None

    def _member(self, holder: Value, name: str) -> Cell | None:
        data = holder.data
        if isinstance(data, Instance) and name in data.fields:
            return data.fields[name]
        owner = self.names.classes.get(data.name if isinstance(data, TypeName) else getattr(data, "type", ""))
        found = self.names.field(owner, name) if owner else None
        return self.statics(found[0]).get(name) if found else None

    @staticmethod
    def _read(cell: Cell, site: Site) -> Value:
        value = cell.value or site.opaque()
        # Others may share a static field, so the place of this use is the reference.
        shared = cell.variable and "static" in cell.variable.keywords
        return Value(value.data, site, False, value.setting, value.origin or value.site) if shared else value

    def _name(self, site: Site) -> Value:
        if cell := self.variable(site.node.text, site.scope):
            return self._read(cell, site)
        return self._type_or_constant(site)

    def _type_or_constant(self, site: Site) -> Value:
        owner, written = site.scope.owner, dotted(site.node)
        name = self.names.resolve(written, owner)
        if name in _BOOLEANS:
            return site.of(_BOOLEANS[name])
        if name in self.names.classes or looks_like_type(written.rpartition(".")[2]):
            return site.of(TypeName(name or written))
        holder, _, last = name.rpartition(".")
        if holder.endswith(_ENUMS):
            return site.of(last.lower())
        constant = self.constants.of(site.node, owner)
        return site.opaque() if constant is None else site.of(constant)

    def _field(self, site: Site) -> Value:
        node, name = site.node, site.node.text_of("field")
        holder = self.evaluate(node.children[0], site.scope)
        if name == "this":
            wanted = self.names.classes.get(getattr(holder.data, "name", ""))
            found = (each.this for each in site.scope.outwards() if each.owner is wanted)
            return next(found, None) or site.opaque()
        cells = [self._member(each, name) for each in options_of(holder) if each.data is not None]
        if cells and all(cells):
            return merged((self._read(cell, site) for cell in cells if cell), site)
        if isinstance(holder.data, Items):
            return self.library(Call(site, "size", holder, []))
        is_name = all(each.kind in ("identifier", "field_access") for each in node.walk())
        return self._type_or_constant(site) if is_name else site.opaque()

    def _chain(self, site: Site) -> Value:
        """A long `a.b().c()` leans left, so it is followed by a loop."""
        scope, links = site.scope, [site.node]
        while (start := links[-1].get("object")) and start.kind == _CALL:
            links.append(start)
        value = self.evaluate(start, scope) if start else None
        for link in reversed(links):
            given = [self.evaluate(each, scope) for each in link.inside("arguments")]
            here, name = Site(link, scope), link.text_of("name")
            if value is None:
                value = self.invoke(Call(here, name, self.implicit_receiver(name, here), given))
            elif link.of_kind("super"):
                value = self._super(Call(here, name, value, given))
            else:
                value = self.invoke(Call(here, name, value, given))
        return value or site.opaque()

    def _super(self, call: Call) -> Value:
        scope = call.site.scope
        named = self.names.classes.get(call.type)
        inherited = [
            it for it in self.methods(named or scope.owner, call.name) if it.owner is not scope.owner
        ]
        method = self.choose(inherited, call.arguments)
        return self.run(method, scope.this, call.arguments, call.site) if method else call.site.opaque()

    def implicit_receiver(self, name: str, site: Site) -> Value:
        def declares(owner: Class) -> bool:
            return any(each.own_methods(name) for each in self.names.lineage(owner))

        scope = site.scope
        for each in scope.outwards():
            if each.this and declares(each.owner):
                return each.this
        file = scope.owner.file
        imported = file.static_imports.get(name) or file.static_wildcards
        for owner in (*scope.owner.enclosing(), *map(self.names.classes.get, imported)):
            if owner and declares(owner):
                return site.of(TypeName(owner.qualified))
        if imported and (name in file.static_imports or not scope.this):
            return site.of(TypeName(imported[0]))
        return scope.this or site.of(TypeName(scope.owner.qualified))

    def _new(self, site: Site) -> Value:
        node, scope = site.node, site.scope
        given = [self.evaluate(each, scope) for each in node.inside("arguments")]
        written, body = node.get("type"), next(iter(node.of_kind("class_body")), None)
        name = self.names.type(written, scope.owner).name or dotted(written)
        is_container = name.startswith("java.util.") and name.endswith(("Map", "List", "Set"))
        if body and written and not is_container:
            return self.construct(self.anonymous(body, written, scope.owner), given, site)
        made = self.invoke(Call(site, "new", site.of(TypeName(name)), given))
        for block in body.of_kind("block") if body else ():
            self._fill(made, block, scope.inner())
        return made

    def _fill(self, made: Value, block: Node, scope: Scope) -> None:
        """`new HashMap<>() {{ put(key, value); }}`"""
        for statement in block.children:
            call = statement.children[0] if statement.kind == "expression_statement" else statement
            if call.kind == _CALL and not call.get("object"):
                given = [self.evaluate(each, scope) for each in call.inside("arguments")]
                self.library(Call(Site(call, scope), call.text_of("name"), made, given))
            else:
                self.spoil([made], Site(statement, scope))

    def _array(self, site: Site) -> Value:
        if listed := site.node.get("value"):
            return self.evaluate(listed, site.scope)
        size = self.evaluate(next(iter(site.node.inside("dimensions")), None), site.scope).data
        if not isinstance(size, int) or not 0 <= size < 1000:
            return site.opaque("[]")
        return self.items(site, [site.opaque()] * size, "array")

    def _binary(self, site: Site) -> Value:
        node, scope, steps = site.node, site.scope, []
        while node.kind == "binary_expression":
            steps.append(node)
            node = node.children[0]
        value = self.evaluate(node, scope)
        for step in reversed(steps):
            sign = step.text_of("operator")
            if sign not in ("&&", "||"):
                value = self.operate(sign, value, self.evaluate(step.get("right"), scope), site)
            elif (known := truth(value)) is not (decisive := sign == "||"):
                with self.perhaps(known is None):
                    right = self.evaluate(step.get("right"), scope)
                if known is not None or truth(right) is decisive:
                    value = right
                elif value.data is not decisive:
                    value = self.operate(sign, value, right, site)
        return value

    def operate(self, sign: str, left: Value, right: Value, site: Site) -> Value:
        first, second = left.data, right.data
        result: Constant | None = None
        if sign in ("==", "!="):
            answers = {_same(one, other) for one in options_of(left) for other in options_of(right)}
            if len(answers) == 1 and (same := answers.pop()) is not None:
                result = same == (sign == "==")
        elif sign == "+" and {type(first), type(second)} & {str, Json}:
            head, tail = text_in(self, left), text_in(self, right)
            if head is not None and tail is not None:
                self.spend_on_text(len(head) + len(tail))
                result = head + tail
        elif sign == "-" and first == 0 and isinstance(second, float):
            result = -second
        elif is_constant(first) and is_constant(second):
            result = binary(sign, first, second)
        return site.opaque() if result is None else Value(result, site, False, left.setting or right.setting)

    def _ternary(self, site: Site) -> Value:
        node, scope = site.node, site.scope
        condition = self.evaluate(node.get("condition"), scope)
        ways = [partial(self.evaluate, node.get(role), scope) for role in ("alternative", "consequence")]
        if (known := truth(condition)) is not None:
            return ways[known]()
        values = self.one_of(ways)
        if isinstance(condition.data, bool) and is_constant((usual := values[condition.data]).data):
            return Value(usual.data, usual.site, False, True)
        return merged(values, site)

    def _assign(self, site: Site) -> Value:
        node, scope = site.node, site.scope
        target, before = node.children[0], None
        if node.kind == "update_expression":
            text, old = scope.owner.file.quote(node), self.evaluate(target, scope)
            value = self.operate("+" if "++" in text else "-", old, site.of(1), site)
            before = old if target.start == node.start else None
        elif sign := node.text_of("operator")[:-1]:
            value = self.operate(
                sign, self.evaluate(target, scope), self.evaluate(node.get("right"), scope), site
            )
        else:
            value = self.evaluate(node.get("right"), scope)
        if target.kind == "array_access":
            array, index = (self.evaluate(each, scope) for each in target.children)
            self.library(Call(site, "set", array, [index, value]))
        elif target.kind == "field_access":
            holders = options_of(self.evaluate(target.children[0], scope))
            for holder in holders:
                if cell := self._member(holder, target.text_of("field")):
                    with self.perhaps(len(holders) > 1):
                        self.write(cell, value)
        elif cell := self.variable(target.text, scope):
            self.write(cell, value)
        return before or value

    def matches(self, value: Value, written: Node | None, name: Node | None, site: Site) -> Value:
        """Tests a value against a type, and binds the pattern's variable."""
        if name:
            self.declare(site.scope, Variable(node=name, identifier=name, type=written), value)
        data, wanted = value.data, self.names.type(written, site.scope.owner).name
        if data is None and not value.setting:
            return site.of(False)
        if isinstance(data, Instance) and data.owner and wanted in self.names.classes:
            return site.of(self.is_a(data.owner, wanted))
        exact = {"java.lang.String": str, "java.util.Map": Table, "java.util.List": Items}.get(wanted)
        return (
            site.of(isinstance(data, exact))
            if exact and isinstance(data, str | int | Table | Items)
            else site.opaque()
        )


def _same(left: Value, right: Value) -> bool | None:
    return None if is_open(left.data) or is_open(right.data) else bool(left.data == right.data)
