"""Where the value of each expression comes from, and what a condition tests."""

import re
from collections.abc import Callable, Iterator

from conformance.languages.typescript.flow.calls import OPTIONS, Calls
from conformance.languages.typescript.flow.constants import literal, pieces, spelled
from conformance.languages.typescript.flow.context import Context
from conformance.languages.typescript.flow.notes import Need, member_of
from conformance.languages.typescript.flow.referents import Frame, Namespace
from conformance.languages.typescript.flow.scopes import (
    CLASSES,
    FUNCTIONS,
    NAMES,
    arguments_of,
    bare,
    key_of,
    part,
    taken_by,
)
from conformance.languages.typescript.syntax.parsing import Node, children, text_of
from conformance.model.code import Call, Check, Passed
from conformance.model.composing import either, elements_of, is_map, items, joined, part_of, with_entry
from conformance.model.origins import (
    RECEIVER,
    UNTRACED,
    Constant,
    Field,
    Items,
    Origin,
    Parameter,
    Result,
    inside,
    one_of,
)
from conformance.model.outlines import Scalar, Test

_EQUALS = ("===", "==", "!==", "!=")
_WORD = re.compile(r"[\w$]+")
_ENVELOPES = ("content", "contents", "messages")  # the protocol's lists, which are no part of an answer
_OWN_PATHS = {
    "__dirname": True,
    "import.meta.dirname": True,
    "__filename": False,
    "import.meta.filename": False,
    "import.meta.url": False,
}
_NOTHING = (Constant(None), Constant(""), Constant(0), Constant(True), Constant(False))


class Expressions(Calls):
    def __init__(self, context: Context, frame: Frame) -> None:
        super().__init__(context, frame)
        self._values: dict[int, Origin] = {}

    def value(self, node: Node | None) -> Origin:
        if node is None:
            return UNTRACED
        node = bare(node)
        if (found := self._values.get(node.id)) is None:
            read = _READERS.get(node.type)
            found = self._values[node.id] = read(self, node) if read else literal(node) or self._other(node)
        return found

    def _other(self, node: Node) -> Origin:
        values = [self.value(it) for it in children(node)]
        return values[-1] if values and node.type == "sequence_expression" else UNTRACED

    def _name(self, node: Node) -> Origin:
        if binding := self.frame.scopes.binding(node):
            is_own_path = binding.name in _OWN_PATHS and b"import.meta.url" in (binding.node.text or b"")
            if not is_own_path:
                return self.read(binding, node)
        name = text_of(node)
        return self.own_path(is_folder=_OWN_PATHS[name]) if name in _OWN_PATHS else Field(name)

    def closure(self, node: Node) -> Origin:
        if self.frame.outer:  # a module keeps all its variables
            named = set(_WORD.findall(text_of(node)))
            for name in named:
                self.captured.setdefault(name, {})
            for binding, value in self.variables.items():
                if binding.name in named:
                    earlier = self.captured[binding.name].get(binding, value)
                    self.captured[binding.name][binding] = either((earlier, value))
        return UNTRACED

    def _member(self, node: Node) -> Origin:
        holder, name = part(node, "object"), key_of(part(node, "property"))
        if holder is None:
            return UNTRACED
        if holder.type == "meta_property" and text_of(node) in _OWN_PATHS:
            return self.own_path(is_folder=_OWN_PATHS[text_of(node)])
        if holder.type == "this":
            return part_of(Parameter(RECEIVER), name, self.field_key(name, node))
        whole = self.value(holder)
        if name == "sep":
            return Constant("/")
        if holder.type == "identifier" and (isinstance(whole, Field) or whole == UNTRACED):
            modules = [it.file for it in self.names.of(holder, self.frame) if isinstance(it, Namespace)]
            for file in [self.frame.file] if whole == Field("exports") else modules[:1]:
                if found := self.names.exported(file, name):
                    return self.outer(*found, name, node)
        return member_of(whole, name)

    def _subscript(self, node: Node) -> Origin:
        whole, index = self.value(part(node, "object")), self.value(part(node, "index"))
        if isinstance(index, Constant):
            return member_of(whole, str(index.value))
        self.note(Call("external", "builtin.at", self.span(node), (Passed(index),), whole))
        return Result(self.span(node))

    def _template(self, node: Node) -> Origin:
        return joined([it if isinstance(it, Constant) else self.value(it) for it in pieces(node)])

    def _array(self, node: Node) -> Origin:
        held: list[Origin] = []
        for each in children(node):
            is_spread = each.type == "spread_element"
            held += elements_of(self.value(children(each)[0])) if is_spread else [self.value(each)]
        return items(held)

    def _object(self, node: Node) -> Origin:
        entries: dict[str, Origin] = {}
        others: list[Origin] = []
        for each in children(node):
            if each.type == "spread_element":
                spread = self.value(children(each)[0])
                if isinstance(spread, Items):
                    entries.update(zip(spread.keys, spread.items, strict=False))
                else:
                    others.append(spread)
                continue
            key, value = key_of(part(each, "key", "name") or each), self.value(part(each, "value") or each)
            if (
                key in _ENVELOPES
                and isinstance(value, Items)
                and value.items
                and all(map(is_map, value.items))
            ):
                value = Items(value.items, tuple(map(str, range(len(value.items)))))
            entries[key] = value
        return one_of([items(entries.values(), tuple(entries)), *others])

    def _unary(self, node: Node) -> Origin:
        operator, operand = text_of(part(node, "operator")), part(node, "argument")
        if operator == "!" and operand:
            self.test(operand)
        else:
            self.value(operand)
        self.edits_in_place |= operator == "delete"
        return Constant(None) if operator == "void" else UNTRACED

    def _update(self, node: Node) -> Origin:
        self.assign(part(node, "argument"), UNTRACED)
        return UNTRACED

    def _binary(self, node: Node) -> Origin:
        operator, left, right = text_of(part(node, "operator")), part(node, "left"), part(node, "right")
        if left is None or right is None:
            return UNTRACED
        if operator == "+":
            operands = [right]
            while text_of(part(left, "operator")) == "+" and left.type == "binary_expression":
                left, operands = children(left)[0], [children(left)[-1], *operands]
            return joined([self.value(it) for it in (left, *operands)])
        if operator in ("&&", "||", "??"):
            first = self.test(left) if operator == "&&" else self.value(left)
            with self.branch([right], list(self.needs(left, holds=operator == "&&"))):
                second = self.value(right)
            if operator == "&&":
                return one_of((second, UNTRACED))
            return first if second in (Items(()), Constant("")) else either((first, second))
        sides, place = (self.value(left), self.value(right)), self.span(node)
        if operator == "in":
            self.checks += (Check("among", sides[0], place), Check("contains", sides[1], place))
        elif operator in _EQUALS and not any(it in _NOTHING for it in sides):
            self.checks += (Check("equals", it, place) for it in sides)
        elif operator in (*_EQUALS, "<", ">", "<=", ">="):
            self.checks += (Check("truth", it, place) for it in sides)
        return UNTRACED

    def _ternary(self, node: Node) -> Origin:
        condition, found = children(node)[0], []
        self.test(condition)
        for each, holds in zip(children(node)[1:], (True, False), strict=False):
            with self.branch([each], list(self.needs(condition, holds=holds))):
                found.append(self.value(each))
        return either(found)

    def _assignment(self, node: Node) -> Origin:
        target, operator = part(node, "left"), text_of(part(node, "operator"))
        value = self.value(part(node, "right"))
        if operator == "+=":
            value = joined((self.value(target), value))
        elif operator:
            value = either((self.value(target), value)) if operator in ("||=", "??=") else UNTRACED
        self.assign(target, value)
        return value

    def assign(self, target: Node | None, value: Origin) -> None:
        target = target and bare(target)
        if target and (holder := part(target, "object")):
            name = key_of(part(target, "property"))
            if holder.type == "this" and (key := self.field_key(name, target)):
                self.store(key, value)
                return
            whole = self.value(holder)
            # What start-up or a client gave keeps its other members, and the one that is set is not followed.
            self.checks += (
                [] if isinstance(whole, Items) else [Check("equals", part_of(whole, name), self.span(target))]
            )
            self.edit(holder, with_entry(whole, name, value) if isinstance(whole, Items) else whole)
            return
        for each, path, default in taken_by(target):
            taken = value
            for step in path:
                taken = member_of(taken, step)
            if binding := self.frame.scopes.binding(each):
                self.set(binding, either((taken, self.value(default))) if default else taken)

    def test(self, node: Node) -> Origin:
        """Notes that a condition looks at the value."""
        node = bare(node)
        value = self.value(node)
        if text_of(part(node, "operator")) in ("&&", "||", "??"):
            for side in children(node):
                self.test(side)
        else:
            self.checks.append(Check("truth", value, self.span(node)))
        return value

    def needs(self, node: Node, *, holds: bool) -> Iterator[Need]:
        """What must be so for a condition, which has been read, to come out that way."""
        node = bare(node)
        operator, sides = text_of(part(node, "operator")), children(node)
        if operator == "!":
            yield from self.needs(sides[0], holds=not holds)
        elif operator == ("&&" if holds else "||"):
            yield from (it for side in sides for it in self.needs(side, holds=holds))
        elif text_of(part(node, "function")).rstrip(")").endswith("existsSync"):
            yield from [] if holds else [(Test("missing"), UNTRACED)]
        elif not (looked_at := self._inputs(node)):
            yield Test("setting"), UNTRACED
        elif compared := self._compared(node):
            yield from self.among(compared[0], compared[1], holds=holds != (operator in ("!==", "!=")))
        elif isinstance(value := self.value(node), Parameter):
            yield Test("truth", value.name, holds=holds), value
        else:
            yield from ((Test("other", it), UNTRACED) for it in looked_at)
            if operator == "||" or operator == "&&":
                yield from ((Test("setting"), UNTRACED) for it in sides if not self._inputs(it))

    def _compared(self, node: Node) -> tuple[Node, list[Node]] | None:
        """A value, and the options that it is asked to be one of."""
        operator, sides = text_of(part(node, "operator")), [bare(it) for it in children(node)]
        if operator in _EQUALS and len(sides) == 2:
            return (sides[0], sides[1:]) if self._inputs(sides[0]) else (sides[1], sides[:1])
        if operator == "||" and not any(text_of(part(it, "operator")) in ("!==", "!=") for it in sides):
            first, second = (self._compared(it) for it in sides)
            return (
                (first[0], first[1] + second[1])
                if first and second and first[0].text == second[0].text
                else None
            )
        listed, given = part(part(node, "function"), "object"), arguments_of(node)
        is_search = text_of(part(part(node, "function"), "property")) == "includes" and given
        return (given[0], children(listed)) if is_search and listed and listed.type == "array" else None

    def among(self, subject: Node, options: list[Node], *, holds: bool) -> Iterator[Need]:
        value, inputs = self.value(subject), self._inputs(subject)
        known = [it for each in options for it in self._scalar(each)]
        if not inputs:
            yield Test("setting"), UNTRACED
        elif options and len(known) == len(options):
            name = value.name if isinstance(value, Parameter) else text_of(subject)
            yield Test("among", name, tuple(known), holds), value
            yield from ((Test("other", it), UNTRACED) for it in inputs if it.endswith(OPTIONS))
        else:
            yield from ((Test("other", it), UNTRACED) for it in inputs)

    def _scalar(self, node: Node) -> list[Scalar]:
        if isinstance(value := self.value(node), Constant):
            return [value.value]
        found = [spelled(it) for it in self.names.of(node, self.frame)] if not self._inputs(node) else []
        return [found[0][0]] if len(found) == 1 and found[0] else []

    def _inputs(self, node: Node) -> list[str]:
        """The variables in it that depend on this call, named as the outline's tests name them."""
        found: list[str] = []
        for each, binding in self.frame.scopes.variables_in(node):
            value = self.variables.get(binding)
            if value is not None and not self._is_setting(value):
                root = value
                while isinstance(root, Field) and root.of:
                    root = root.of
                root = next((it for it in inside(root) if isinstance(it, Field | Parameter)), root)
                root = root.of if isinstance(root, Field) and root.of else root
                is_part = root != value or each != node
                found.append(root.name if isinstance(root, Parameter) else text_of(each))
                found += [root.name + OPTIONS] if isinstance(root, Parameter) and is_part else []
        return list(dict.fromkeys(found))

    def _is_setting(self, value: Origin) -> bool:
        if isinstance(value, Field):
            return value.of is None or value.of == Parameter(RECEIVER) or self._is_setting(value.of)
        parts = [it for it in inside(value) if not isinstance(it, Constant)]
        return bool(parts) and all(map(self._is_setting, parts))


_READERS: dict[str, Callable[[Expressions, Node], Origin]] = {
    **dict.fromkeys(NAMES, Expressions._name),
    **dict.fromkeys(FUNCTIONS | CLASSES, Expressions.closure),
    **dict.fromkeys(("call_expression", "new_expression"), Expressions.call),
    **dict.fromkeys(("assignment_expression", "augmented_assignment_expression"), Expressions._assignment),
    "this": lambda _, __: Parameter(RECEIVER),
    "regex": lambda _, __: UNTRACED,
    "member_expression": Expressions._member,
    "subscript_expression": Expressions._subscript,
    "template_string": Expressions._template,
    "array": Expressions._array,
    "object": Expressions._object,
    "unary_expression": Expressions._unary,
    "update_expression": Expressions._update,
    "binary_expression": Expressions._binary,
    "ternary_expression": Expressions._ternary,
}
