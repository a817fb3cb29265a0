"""Reads a module, and gives what it exports as `result` in the form that record.sh writes."""

from pathlib import Path

from conformance.languages.typescript.interpreter import Interpreter
from conformance.languages.typescript.interpreter.library import MODELS, member
from conformance.languages.typescript.interpreter.states import may_be_absent, when_present
from conformance.languages.typescript.interpreter.values import UNDEFINED, Array, Object, Opaque
from conformance.languages.typescript.modules import Resolver
from conformance.source.tree import Tree

HERE = Path(__file__).parent
UNKNOWN = "<unknown>"


def result_of(expression, before="", files=None):
    source = f"{(HERE / 'imports.mjs').read_text()}{before}\nexport const result = {expression};"
    tree = Tree.of({"src/main.mjs": source, **(files or {})})
    rt = Interpreter(Resolver(tree), MODELS, member)
    return _plain(rt, rt.get(rt.load(tree.files["src/main.mjs"]).exports, "result"))


def _plain(rt, value):
    if may_be_absent(value):
        return {"maybe": _plain(rt, when_present(value))}
    if isinstance(value, Opaque):
        return UNKNOWN
    if isinstance(value, Array):
        return [_plain(rt, it) for it in value.items]
    if isinstance(value, Object):
        keys = rt.own_keys(value)
        return UNKNOWN if keys is None else {key: _plain(rt, rt.get(value, key)) for key in keys}
    return "<undefined>" if value is UNDEFINED else "<NaN>" if value != value else value
