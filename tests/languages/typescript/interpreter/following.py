"""Follows a program, and gives what it hands to `show`."""

from conformance.languages.typescript.interpreter import Interpreter, library
from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    UNDEFINED,
    Array,
    Object,
    OneOf,
    Opaque,
)
from conformance.languages.typescript.modules import Resolver
from conformance.source.tree import Tree

UNKNOWN = "<unknown>"


def plain(rt, value):
    if isinstance(value, OneOf):
        return frozenset(str(plain(rt, it)) for it in value.options)
    if isinstance(value, Opaque):
        return "<absent>" if value is ABSENT else UNKNOWN
    if isinstance(value, Array):
        return [plain(rt, it) for it in value.items]
    if isinstance(value, Object):
        keys = rt.own_keys(value)
        return UNKNOWN if keys is None else {key: plain(rt, rt.get(value, key)) for key in keys}
    return "<undefined>" if value is UNDEFINED else value


def followed(source, others=None, name="main.ts"):
    """Each value that is shown, with the kinds of the conditions under which it is."""
    tree, seen = Tree.of({name: source, **(others or {})}), []

    def show(rt, arguments):
        rt.progress()
        seen.append((plain(rt, arguments.get(0)), *sorted({it.kind for it in rt.conditions})))

    Interpreter(Resolver(tree), {**library.MODELS, "show": show}, library.member).load(tree.find(name))
    return seen


def shown(source, others=None, name="main.ts"):
    return [value for value, *_ in followed(source, others, name)]
