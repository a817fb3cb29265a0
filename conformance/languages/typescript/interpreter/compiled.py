"""The helpers that tsc and esbuild write for `async`, `import` and `export *`, known by their names."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from conformance.languages.typescript.interpreter import calls, objects
from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    Accessor,
    Arguments,
    Array,
    Function,
    Library,
    Native,
    Object,
    Value,
)

if TYPE_CHECKING:
    from conformance.languages.typescript.interpreter.core import Interpreter


def _as_async(rt: Interpreter, call: Arguments) -> Value:
    body = call.values[-1] if call.values else None
    if not isinstance(body, Function) or not calls.code_of(rt, body.node).is_generator:
        return ABSENT
    given = rt.elements(call.get(1)) if isinstance(call.get(1), Array) else []
    return calls.run(rt, body, Arguments(given, call.place, call.get(0)), as_async=True)


def _imported(rt: Interpreter, call: Arguments) -> Value:
    """With a second argument, esbuild does as Node does: the default export is the whole module."""
    module = call.get(0)
    if isinstance(module, Library):
        return module
    if not isinstance(module, Object):
        return ABSENT
    if "__esModule" in module.properties and not rt.truth(call.get(1)):
        return module
    namespace = Object(rt.clock, {"default": module})
    _export_all(rt, module, namespace)
    return namespace


def _export_all(rt: Interpreter, source: Value, *targets: Value) -> Value:
    if not all(isinstance(it, Object) for it in targets):
        return ABSENT
    for target in targets:
        for key in objects.known_keys(source) if isinstance(source, Object) else ():
            rt.steps += 1
            if key != "default" and key not in target.properties:
                rt.store(target, key, _forwarded(source, key))
        if not isinstance(source, Object) or source.is_open:
            rt.will_change(target)
            target.is_open = True
    return source


def _forwarded(source: Object, key: str) -> Accessor:
    return Accessor(Native(lambda rt, call: rt.get(source, key, call.place)))


# Each gives ABSENT for a call that it does not recognise.
HELPERS: dict[str, Callable[[Interpreter, Arguments], Value]] = {
    **dict.fromkeys(("__awaiter", "__async"), _as_async),
    **dict.fromkeys(("__toESM", "__importStar", "__importDefault", "_interopNamespaceDefault"), _imported),
    "__exportStar": lambda rt, call: _export_all(rt, call.get(0), call.get(1)),
    "__reExport": lambda rt, call: _export_all(rt, call.get(1), call.get(0), *call.values[2:]),
}
