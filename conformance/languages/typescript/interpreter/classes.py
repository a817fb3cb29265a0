"""Classes, and making objects with `new`."""

from __future__ import annotations

from copy import copy
from typing import TYPE_CHECKING

from conformance.languages.typescript.interpreter import calls, objects, scopes
from conformance.languages.typescript.interpreter.operators import or_undefined
from conformance.languages.typescript.interpreter.patterns import name_function, property_key
from conformance.languages.typescript.interpreter.states import is_primitive
from conformance.languages.typescript.interpreter.values import (
    OPAQUE,
    UNDEFINED,
    Accessor,
    Arguments,
    Array,
    External,
    Function,
    Keyed,
    Object,
    Opaque,
    Place,
    Scope,
    Value,
)
from conformance.languages.typescript.syntax.parsing import Node, children, text_of

if TYPE_CHECKING:
    from conformance.languages.typescript.interpreter.core import Interpreter

PENDING = "\0class"  # in the scope of a constructor: the class whose fields it has to set
_FIELDS = ("public_field_definition", "field_definition")
_PROPERTY_MODIFIERS = {"accessibility_modifier", "readonly", "override_modifier"}


class Class(Function):
    """Its prototype is the class that it extends."""

    __slots__ = ("constructor", "fields")

    def __init__(self, born: int, node: Node, closure: Scope, name: str) -> None:
        super().__init__(born, node, closure, name)
        self.constructor: Function | None = None
        self.fields: list[tuple[Value, Node]] = []


def is_class(value: Value) -> bool:
    return isinstance(value, Class)


def _words(node: Node) -> set[str]:
    return {child.type for child in node.children}


def define(rt: Interpreter, node: Node, outer: Scope) -> Value:
    scope = Scope(rt.clock, outer.module, outer)
    cls = Class(rt.clock, node, scope, text_of(node.child_by_field_name("name")))
    prototype = objects.prototype_of(cls)
    if (parent := _parent(node)) is not None:
        cls.prototype = base = rt.evaluate(parent, outer)
        if isinstance(base, Function):
            prototype.prototype = objects.prototype_of(base)
        else:
            prototype.prototype = base if base is None or isinstance(base, External) else OPAQUE
    scope.properties.update({scopes.THIS: cls, scopes.HOME: cls, cls.name: cls})
    statics = []
    for member in children(node.child_by_field_name("body")):
        rt.steps += 1
        words, name = (
            _words(member),
            member.child_by_field_name("name") or member.child_by_field_name("property"),
        )
        if member.type == "method_definition":
            if text_of(name) == "constructor":
                cls.constructor = Function(rt.clock, member, scope, cls.name)
                cls.constructor.home = prototype
            else:
                define_method(rt, member, cls if words & {"static", "static get"} else prototype, scope)
        elif member.type == "class_static_block":
            statics.append((None, member))
        elif member.type in _FIELDS and not words & {"declare", "abstract"}:
            (statics if "static" in words else cls.fields).append((property_key(rt, name, scope), member))
    for key, member in statics:
        if member.type == "class_static_block":
            rt.run_statements(member.children_by_field_name("body"), scope)
        else:
            _set_field(rt, cls, key, member, scope)
    return cls


def _parent(node: Node) -> Node | None:
    heritage = next((it for it in node.children if it.type == "class_heritage"), None)
    first = next(iter(children(heritage)), None)
    if first is None or first.type == "implements_clause":
        return None
    return first.child_by_field_name("value") if first.type == "extends_clause" else first


def define_method(rt: Interpreter, node: Node, home: Object, scope: Scope) -> None:
    key = objects.key_of(property_key(rt, node.child_by_field_name("name"), scope))
    method, words = Function(rt.clock, node, scope, (key or "").lstrip("\0")), _words(node)
    method.home = home
    if key is None:
        home.is_open = True
    elif words & {"get", "static get", "set"}:
        old = home.properties.get(key)
        old = old if isinstance(old, Accessor) else Accessor()
        home.properties[key] = Accessor(old.read, method) if "set" in words else Accessor(method, old.write)
    else:
        home.properties[key] = method
        home.places[key] = Place(scope.module.file, node)


def _set_field(rt: Interpreter, target: Object, key: Value, field: Node, scope: Scope) -> None:
    source, name = field.child_by_field_name("value"), objects.key_of(key)
    rt.assuming = False
    value = rt.evaluate(source, scope) if source else UNDEFINED
    if name is None:
        rt.put(target, key, value)
    elif source:
        name_function(value, name, source)
        rt.store(target, name, value)
        target.places[name] = Place(scope.module.file, source)
    elif field.type == "field_definition":  # in TypeScript it may be a mere type, as tsconfig decides
        rt.store(target, name, value)


def instantiate(rt: Interpreter, callee: Function, arguments: Arguments) -> Value:
    instance = Object(rt.clock, None, arguments.place)
    instance.prototype = objects.prototype_of(callee)
    return _construct(rt, callee, arguments, instance, callee)


def _construct(rt: Interpreter, cls: Value, given: Arguments, instance: Object, new_target: Value) -> Value:
    arguments = copy(given)
    arguments.this, arguments.is_new = instance, True
    if not isinstance(cls, Function):
        made = rt.call(cls, arguments)
        if not isinstance(made, Object) or made is instance:
            return instance
        made.prototype = instance.prototype  # a model made the object, which gets the subclass's methods
        return made
    scope = Scope(rt.clock, cls.closure.module, cls.closure)
    scope.properties.update({scopes.THIS: instance, scopes.NEW_TARGET: new_target})
    function: Function | None = cls
    if isinstance(cls, Class):
        scope.properties[PENDING], function = cls, cls.constructor
    if function:
        result = calls.run(rt, function, arguments, scope)
        return scope.properties[scopes.THIS] if is_primitive(result) else result
    if rt.depth > calls.MAX_CALL_DEPTH or rt.overran(0):
        return Opaque(arguments.place)
    rt.depth += 1
    try:
        if cls.prototype is None:
            begin_constructor(rt, scope)
        else:
            call_super(rt, arguments, scope)
    finally:
        rt.depth -= 1
    return scope.properties[scopes.THIS]


def begin_constructor(rt: Interpreter, scope: Scope) -> None:
    if scope.properties[PENDING].prototype is None:
        _initialise(rt, scope)


def call_super(rt: Interpreter, arguments: Arguments, scope: Scope) -> Value:
    holder = scopes.holder_of(PENDING, scope)
    if holder is None or not isinstance(instance := holder.properties[scopes.THIS], Object):
        return OPAQUE
    variables = holder.properties
    made = _construct(rt, variables[PENDING].prototype, arguments, instance, variables[scopes.NEW_TARGET])
    rt.store(holder, scopes.THIS, made)
    _initialise(rt, holder)
    return made


def _initialise(rt: Interpreter, constructor: Scope) -> None:
    """Sets the properties that parameters declare, then the fields."""
    cls, instance = constructor.properties[PENDING], constructor.properties[scopes.THIS]
    if not isinstance(instance, Object):
        return
    for parameter in calls.code_of(rt, cls.constructor.node).parameters if cls.constructor else ():
        if _words(parameter) & _PROPERTY_MODIFIERS:
            rt.assuming, name = False, parameter.child_by_field_name("pattern")
            rt.store(instance, text_of(name), rt.evaluate(name, constructor))
    scope = Scope(rt.clock, constructor.module, cls.closure)
    scope.properties.update({scopes.THIS: instance, scopes.HOME: objects.prototype_of(cls)})
    for key, field in cls.fields:
        _set_field(rt, instance, key, field, scope)
    rt.assuming = False


def super_member(rt: Interpreter, key: Value, place: Place, scope: Scope) -> Value:
    home, name = scopes.hidden(scopes.HOME, scope), objects.key_of(key)
    if not isinstance(home, Object) or name is None:
        return Opaque(place)
    return or_undefined(objects.find(rt, home.prototype, name, place, scopes.hidden(scopes.THIS, scope)))


def is_instance(value: Value, cls: Value) -> Value:
    if not isinstance(value, Object):
        return False if is_primitive(value) else OPAQUE
    ancestors = list(objects.lineage(value))[1:]
    last = ancestors[-1] if ancestors else None
    if isinstance(cls, Function):
        found = objects.prototype_of(cls) in ancestors
        return found or (OPAQUE if isinstance(last, Opaque) and not isinstance(last, External) else False)
    if not isinstance(cls, External):
        return OPAQUE
    if isinstance(last, External) and last.name == cls.name:
        return True
    if isinstance(last, Opaque) or cls.name == "Object":
        return OPAQUE
    if type(value) is Array or isinstance(value, Keyed):
        return cls.name == ("Array" if isinstance(value, Array) else "Set" if value.is_set else "Map")
    is_written = type(value) is Object and value.place and (ancestors or value.place.node.type == "object")
    return False if is_written else OPAQUE
