"""The value of an expression."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from conformance.languages.budget import MAX_ITEMS, MAX_TEXT
from conformance.languages.typescript.interpreter import calls, classes, objects, operators, scopes
from conformance.languages.typescript.interpreter.branching import steered
from conformance.languages.typescript.interpreter.machine import Branch
from conformance.languages.typescript.interpreter.operators import is_nullish, narrowed, truth
from conformance.languages.typescript.interpreter.patterns import (
    WRAPPERS,
    assign,
    member_key,
    name_function,
    positions,
    property_key,
    unwrapped,
)
from conformance.languages.typescript.interpreter.states import is_data, is_primitive, may_be_absent
from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    ANY_NUMBER,
    OPAQUE,
    UNDEFINED,
    Arguments,
    Array,
    Function,
    Object,
    OneOf,
    Opaque,
    Pattern,
    Place,
    Scope,
    Traced,
    Value,
    either,
    traced,
)
from conformance.languages.typescript.syntax.parsing import Node, children, string_value, text_of, unescaped

if TYPE_CHECKING:
    from conformance.languages.typescript.interpreter.core import Interpreter

_MEMBERS = ("member_expression", "subscript_expression")
_LINKS = {
    "member_expression": "object",
    "subscript_expression": "object",
    "call_expression": "function",
}
_SIGN_OF_A_TOOL = "inputSchema"  # a low-level server registers nothing while it builds its list
_LOGICAL = ("&&", "||", "??")


def _at(node: Node, scope: Scope) -> Place:
    return Place(scope.module.file, node)


def _number(rt: Interpreter, node: Node, scope: Scope) -> Value:
    text = text_of(node).replace("_", "")
    is_unusual = text.endswith("n") or (text[:1] == "0" and text[1:2].isdigit())  # a BigInt, or old octal
    return Opaque(_at(node, scope)) if is_unusual else operators.number(operators.to_number(text))


def _string(rt: Interpreter, node: Node, scope: Scope) -> Value:
    rt.steps += (node.end_byte - node.start_byte) // 1024
    return traced(string_value(node), _at(node, scope), is_literal=True)


def _pieces(template: Node) -> tuple[list[str], list[Node]]:
    """The texts of a template as they are written, and the substitutions between them."""
    source, start, position = template.text or b"", template.start_byte, 1
    holes = [it for it in template.named_children if it.type == "template_substitution"]
    texts = []
    for hole in holes:
        texts.append(source[position : hole.start_byte - start])
        position = hole.end_byte - start
    return [it.decode().replace("\r\n", "\n") for it in (*texts, source[position:-1])], holes


def _template(rt: Interpreter, node: Node, scope: Scope) -> Value:
    texts, holes = _pieces(node)
    place = _at(node, scope)
    if not holes:
        return traced(unescaped(texts[0]), place, is_literal=True)
    parts: list[Value] = [unescaped(texts[0])]
    assumed, before = False, rt.assuming
    for hole, text in zip(holes, texts[1:], strict=True):
        rt.assuming = False
        parts += [rt.to_text(rt.evaluate(hole, scope)), unescaped(text)]
        assumed |= rt.assuming
    rt.assuming = assumed
    result = _joined(rt, parts, place)
    rt.assuming |= before
    return result


def _joined(rt: Interpreter, parts: list[Value], place: Place) -> Value:
    for position, part in enumerate(parts):
        if isinstance(part, OneOf) and sum(isinstance(it, OneOf) for it in parts) <= 2:
            before, after = parts[:position], parts[position + 1 :]
            return either([_joined(rt, [*before, it, *after], place) for it in part.options])
        if not isinstance(part, str):
            return Opaque(place)
    size = sum(map(len, parts))
    if size > MAX_TEXT or not rt.afford(size // 32):
        return Opaque(place)
    assumed = rt.assuming or any(isinstance(it, Traced) and it.assumed for it in parts)
    return traced("".join(parts), place, assumed=assumed)


def _array(rt: Interpreter, node: Node, scope: Scope) -> Value:
    array = Array(rt.clock, (), _at(node, scope))
    for part in positions(node):
        if part is None:
            array.items.append(OPAQUE)  # methods differ in what they make of a hole
        elif part.type == "spread_element":
            array.items += rt.elements(rt.evaluate(part, scope))
            if len(array.items) > MAX_ITEMS:
                array.items[:] = [ANY_NUMBER]
        else:
            array.items.append(rt.evaluate(part, scope))
    return array


def _object(rt: Interpreter, node: Node, scope: Scope) -> Value:
    result, assuming = Object(rt.clock, None, _at(node, scope)), rt.assuming
    for part in children(node):
        rt.assuming, kind = False, part.type
        if kind == "spread_element":
            objects.copy_properties(rt, rt.evaluate(part, scope), result)
        elif kind == "method_definition":
            classes.define_method(rt, part, result, scope)
        elif kind in ("pair", "shorthand_property_identifier"):
            key = property_key(rt, part.child_by_field_name("key") or part, scope)
            source = part.child_by_field_name("value") or part
            value = rt.evaluate(source, scope)
            if isinstance(key, str):
                name_function(value, key, source)
            if key == "__proto__":
                result.prototype = value
            else:
                objects.put(rt, result, key, value, _at(source, scope))
        else:
            result.is_open = True
    if _SIGN_OF_A_TOOL in result.properties:
        rt.last_progress = rt.steps
    rt.assuming = assuming
    return result


def _function(rt: Interpreter, node: Node, scope: Scope) -> Value:
    if not (name := text_of(node.child_by_field_name("name"))):
        return Function(rt.clock, node, scope)
    own = Scope(rt.clock, scope.module, scope)
    own.properties[name] = function = Function(rt.clock, node, own, name)
    return function


def _chain(rt: Interpreter, node: Node, scope: Scope) -> Value:
    """Members and calls, from left to right, since `?.` skips all that follows it."""
    links: list[Node] = []
    start: Node | None = node
    while start is not None:
        if field := _LINKS.get(start.type):
            links.append(start)
            start = start.child_by_field_name(field)
        elif start.type == "non_null_expression" or (
            start.type in WRAPPERS and unwrapped(start).type in _MEMBERS and b"?." not in (start.text or b"")
        ):
            start = children(start)[0]
        else:
            break
    if start is not None and start.type == "super":
        link, this = links.pop(), scopes.hidden(scopes.THIS, scope)
        if link.type == "call_expression":
            return classes.call_super(rt, _arguments(rt, link, scope), scope)
        value = classes.super_member(rt, member_key(rt, link, scope), _at(link, scope), scope)
        return _follow(rt, value, this, links, scope)
    return _follow(rt, rt.evaluate(start, scope), UNDEFINED, links, scope)


def _follow(rt: Interpreter, value: Value, this: Value, links: list[Node], scope: Scope) -> Value:
    while links:
        rt.steps += 1
        if isinstance(value, OneOf) and _depends_on_option(links) and not rt.overran(0):
            options = [it for it in value.options if not is_nullish(it) or _is_optional(links[-1])]
            return rt.fork([partial(_follow, rt, it, this, links.copy(), scope) for it in options])
        link = links.pop()
        if (value is None or value is UNDEFINED) and _is_optional(link):
            return UNDEFINED
        if link.type == "call_expression":
            arguments = _arguments(rt, link, scope)
            arguments.this, this = this, UNDEFINED
            value = OPAQUE if isinstance(value, OneOf) and rt.exhausted else rt.call(value, arguments)
        else:
            value, this = objects.get(rt, value, member_key(rt, link, scope), _at(link, scope)), value
    return value


def _depends_on_option(links: list[Node]) -> bool:
    """A plain member is read from all the options at once, which costs less than a branch for each."""
    return any(it.type == "call_expression" for it in links[-2:]) or _is_optional(links[-1])


def _is_optional(link: Node) -> bool:
    return any(it.type in ("optional_chain", "?.") for it in link.children)


def _arguments(rt: Interpreter, call: Node, scope: Scope) -> Arguments:
    values: list[Value] = []
    places: list[Place | None] = []
    arguments, written = Arguments(values, _at(call, scope)), call.child_by_field_name("arguments")
    arguments.places, assuming, parts = places, rt.assuming, children(written)
    if written and written.type == "template_string":
        raw, parts = _pieces(written)
        values.append(Array(rt.clock, map(unescaped, raw)))
        values[0].properties["raw"] = Array(rt.clock, raw)
        places.append(None)
    arguments.assumed = assumed = set()
    for part in parts:
        rt.assuming = False
        value, is_spread = rt.evaluate(part, scope), part.type == "spread_element"
        for item in rt.elements(value) if is_spread else (value,):
            if is_spread and (may_be_absent(item) or len(values) > MAX_ITEMS):
                arguments.is_open = True
            if arguments.is_open:
                arguments.uncertain = (
                    *arguments.uncertain[:1000],
                    item if len(arguments.uncertain) < 1000 else ANY_NUMBER,
                )
                continue
            if rt.assuming and is_data(item):
                assumed.add(len(values))
            values.append(item)
            places.append(None if is_spread else _at(part, scope))
    arguments.was_assuming = assuming
    rt.assuming = assuming or bool(assumed)
    return arguments


def _new(rt: Interpreter, node: Node, scope: Scope) -> Value:
    callee = rt.evaluate(node.child_by_field_name("constructor"), scope)
    arguments = _arguments(rt, node, scope)
    arguments.is_new = True
    return rt.call(callee, arguments)


def tested(rt: Interpreter, node: Node | None, scope: Scope) -> tuple[Value, bool]:
    """The value of a condition, and whether an optional setting decided it."""
    before, rt.assuming = rt.assuming, False
    rt.assumptions.clear()
    value = rt.evaluate(node, scope)
    assumed, rt.assuming = rt.assuming, before
    return value, assumed


def _ternary(rt: Interpreter, node: Node, scope: Scope) -> Value:
    test, assumed = tested(rt, node.child_by_field_name("condition"), scope)
    sides = [
        partial(rt.evaluate, node.child_by_field_name(it), scope) for it in ("consequence", "alternative")
    ]
    return _choose(rt, truth(test), assumed, *sides)


def _choose(rt: Interpreter, decision: bool | None, assumed: bool, first: Branch, second: Branch) -> Value:
    if decision is None:
        return rt.fork([first, second])
    taken, other = (first, second) if decision else (second, first)
    return steered(rt, taken, other) if assumed else taken()


def _short_circuit(rt: Interpreter, symbol: str, left: Value, assumed: bool, right: Branch) -> Value:
    def goes_on(value: Value) -> bool | None:
        answer = is_nullish(value) if symbol == "??" else truth(value)
        return not answer if symbol == "||" and answer is not None else answer

    def kept() -> Value:
        if goes_on(left):  # the setting is required, or is read as if it were set
            return OPAQUE
        return narrowed(left, lambda it: not goes_on(it))

    decision = goes_on(left)
    if decision is None and symbol == "&&" and not isinstance(left, OneOf):
        return rt.fork([right, lambda: operators.FALSY])
    return _choose(rt, decision, assumed, right, kept)


def _binary(rt: Interpreter, node: Node, scope: Scope) -> Value:
    pending: list[Node] = []
    first: Node | None = node
    while first is not None and first.type == "binary_expression":  # a long sum is a deep tree
        pending.append(first)
        first = first.child_by_field_name("left")
    before = rt.assuming
    value, rt.assuming = tested(rt, first, scope)
    for operation in reversed(pending):
        symbol = text_of(operation.child_by_field_name("operator"))
        right = partial(rt.evaluate, operation.child_by_field_name("right"), scope)
        if symbol in _LOGICAL:
            value = _short_circuit(rt, symbol, value, rt.assuming, right)
        else:
            value = _combined(rt, symbol, value, right(), _at(operation, scope))
    rt.assuming |= before
    return value


def _combined(rt: Interpreter, symbol: str, left: Value, right: Value, place: Place) -> Value:
    if symbol == "in":
        result = _has(rt, right, objects.key_of(left))
    elif symbol == "instanceof":
        result = classes.is_instance(left, right)
    elif symbol == "+" and (_is_text(left) or _is_text(right)):
        has_object = any(isinstance(it, Object) and not isinstance(it, Array) for it in (left, right))
        result = OPAQUE if has_object else _joined(rt, [rt.to_text(left), rt.to_text(right)], place)
    else:
        result = operators.computed(symbol, left, right)
    return Opaque(place) if result is OPAQUE else result


def _is_text(value: Value) -> bool:
    return all(isinstance(it, str) for it in (value.options if isinstance(value, OneOf) else (value,)))


def _has(rt: Interpreter, target: Value, name: str | None) -> Value:
    if name is None or not isinstance(target, Object):
        return OPAQUE
    if name in target.properties and not may_be_absent(target.properties[name]):
        return True
    found = objects.find(rt, target, name, None, target)
    return False if found is ABSENT else OPAQUE if isinstance(found, Opaque) or found is UNDEFINED else True


def _unary(rt: Interpreter, node: Node, scope: Scope) -> Value:
    symbol, operand = text_of(node.child_by_field_name("operator")), node.child_by_field_name("argument")
    if symbol == "delete":
        assign(rt, operand, ABSENT, scope)
        return True
    value = rt.evaluate(operand, scope)
    if symbol == "!":
        return Opaque(_at(node, scope)) if (known := truth(value)) is None else not known
    if symbol in ("typeof", "void"):
        return UNDEFINED if symbol == "void" else operators.type_of(value)
    if not is_primitive(value):
        return Opaque(_at(node, scope))
    return operators.computed("^" if symbol == "~" else "*", value, 1 if symbol == "+" else -1)


def _reference(rt: Interpreter, node: Node, scope: Scope) -> tuple[Branch, Callable[[Value, Node], None]]:
    """How to read and to write the target of an assignment, whose parts are evaluated once."""
    node = unwrapped(node)
    if node.type not in _MEMBERS:
        return partial(rt.evaluate, node, scope), lambda value, _: assign(rt, node, value, scope)
    target, key = rt.evaluate(node.child_by_field_name("object"), scope), member_key(rt, node, scope)
    return (
        partial(rt.get, target, key, _at(node, scope)),
        lambda value, source: objects.put(rt, target, key, value, _at(source, scope)),
    )


def _assignment(rt: Interpreter, node: Node, scope: Scope) -> Value:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    if left is None or right is None:
        return OPAQUE
    read, write = _reference(rt, left, scope)
    symbol = text_of(node.child_by_field_name("operator"))[:-1]

    def assigned() -> Value:
        if symbol and symbol not in _LOGICAL:
            value = _combined(rt, symbol, read(), rt.evaluate(right, scope), _at(node, scope))
            write(value, node)
            return value
        value = rt.evaluate(right, scope)
        if left.type == "identifier":
            name_function(value, text_of(left), right)
        write(value, right)
        return value

    return _short_circuit(rt, symbol, read(), rt.assuming, assigned) if symbol in _LOGICAL else assigned()


def _update(rt: Interpreter, node: Node, scope: Scope) -> Value:
    operand, symbol = (
        node.children_by_field_name("argument")[0],
        text_of(node.child_by_field_name("operator")),
    )
    read, write = _reference(rt, operand, scope)
    old = operators.computed("*", read(), 1)
    write(new := operators.computed(symbol[0], old, 1), node)
    return old if operand.start_byte == node.start_byte else new


def _last(rt: Interpreter, node: Node, scope: Scope) -> Value:
    value = OPAQUE
    for part in children(node):
        value = rt.evaluate(part, scope)
    return value


def _inner(rt: Interpreter, node: Node, scope: Scope) -> Value:
    parts = [it for it in children(node) if it.type != "type_arguments"]
    return rt.evaluate(parts[0], scope) if parts else UNDEFINED


def _yield(rt: Interpreter, node: Node, scope: Scope) -> Value:
    value, yielded = _inner(rt, node, scope), scopes.hidden(scopes.YIELDED, scope)
    if not isinstance(yielded, Array):  # a compiler wrote it for `await`
        return calls.awaited(rt, value)
    more = rt.elements(value) if any(it.type == "*" for it in node.children) else [value]
    rt.will_change(yielded)
    yielded.items += more
    if len(yielded.items) > MAX_ITEMS:
        rt.forget(yielded)
    return Opaque(_at(node, scope))


def _meta(rt: Interpreter, node: Node, scope: Scope) -> Value:
    if text_of(node).startswith("new"):
        return scopes.hidden(scopes.NEW_TARGET, scope)
    return rt.modules.meta(scope.module)


def _regex(rt: Interpreter, node: Node, scope: Scope) -> Value:
    return Pattern(text_of(node.child_by_field_name("pattern")), text_of(node.child_by_field_name("flags")))


def _name(rt: Interpreter, node: Node, scope: Scope) -> Value:
    return scopes.read(rt, text_of(node), node, scope)


def _dotted(rt: Interpreter, node: Node, scope: Scope) -> Value:
    first, *rest = text_of(node).split(".")
    value = scopes.read(rt, first, node, scope)
    for name in rest:
        value = rt.get(value, name, _at(node, scope))
    return value


HANDLERS: dict[str, Callable[[Interpreter, Node, Scope], Value]] = {
    "number": _number,
    "string": _string,
    "template_string": _template,
    "regex": _regex,
    "true": lambda *_: True,
    "false": lambda *_: False,
    "null": lambda *_: None,
    "undefined": lambda *_: UNDEFINED,
    "this": lambda _, __, scope: scopes.hidden(scopes.THIS, scope),
    "import": lambda rt, _, scope: rt.modules.importer(scope.module),
    "array": _array,
    "object": _object,
    "class": classes.define,
    "new_expression": _new,
    "ternary_expression": _ternary,
    "binary_expression": _binary,
    "unary_expression": _unary,
    "update_expression": _update,
    "sequence_expression": _last,
    "yield_expression": _yield,
    "await_expression": lambda rt, node, scope: calls.awaited(rt, _inner(rt, node, scope)),
    "meta_property": _meta,
    "nested_identifier": _dotted,
    **dict.fromkeys(("identifier", "shorthand_property_identifier"), _name),
    **dict.fromkeys(("arrow_function", "function_expression", "generator_function"), _function),
    **dict.fromkeys(("assignment_expression", "augmented_assignment_expression"), _assignment),
    **dict.fromkeys(_LINKS, _chain),
    **dict.fromkeys((*WRAPPERS, "type_assertion", "instantiation_expression", "decorator"), _inner),
    **dict.fromkeys(("spread_element", "template_substitution", "computed_property_name"), _inner),
}
