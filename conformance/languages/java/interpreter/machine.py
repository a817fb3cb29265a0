"""Runs a project's start-up code without running it: a bounded interpreter over its syntax trees."""

import re
from collections.abc import Callable

from conformance.languages.java.interpreter.constants import Values
from conformance.languages.java.interpreter.library import generated, lists, maps, reflection, texts
from conformance.languages.java.interpreter.objects import IDENTITY
from conformance.languages.java.interpreter.statements import Statements
from conformance.languages.java.interpreter.values import Call, Function, Instance, Value, is_constant
from conformance.languages.java.symbols.names import Names
from conformance.languages.java.syntax.parsing import Node

_MODELS = (generated.answer, reflection.provided, reflection.answer, maps.answer, lists.answer, texts.answer)
_RUNS_NOW = {"execute", "submit", "runAsync", "supplyAsync", "invokeLater", "fromRunnable", "fromCallable"}
_MAY_RUN = {"forEach", "ifPresent", "map", "flatMap", "subscribe", "thenAccept", "thenRun", "doOnNext"}
# A model was given arguments that its method does not take, or that Java would throw on.
_MISFITS = (LookupError, TypeError, ValueError, AttributeError, OverflowError, re.error)


class Interpreter(Statements):
    """A framework extends `library` with its own types."""

    def __init__(self, names: Names, constants: Values, resource: Callable[[str], str | None]) -> None:
        super().__init__(names, constants, resource)
        self.listeners: dict[Node, Value] = {}  # code that a library was given, to call when it likes

    def library(self, call: Call) -> Value:
        for model in _MODELS:
            try:
                found = model(self, call)
            except _MISFITS:
                self.spoil([call.receiver], call.site)
                break
            if found:
                is_set = is_constant(found.data) and any(
                    it.setting for it in (call.receiver, *call.arguments)
                )
                return Value(found.data, found.site, setting=True) if is_set else found
        return self._unmodelled(call)

    def _unmodelled(self, call: Call) -> Value:
        site = call.site
        if call.name == "identity" and call.type.startswith("java.util.function."):
            return site.opaque(IDENTITY)
        runs = call.name in _RUNS_NOW or call.type == "java.lang.Thread"
        if runs or call.name in _MAY_RUN:
            for function in (each for each in call.arguments if isinstance(each.data, Function)):
                with self.perhaps(not runs):
                    self.apply(
                        function,
                        [] if runs else [site.opaque(), site.opaque()][: _arity(function.data)],
                        site,
                    )
        else:
            for each in call.arguments:
                if isinstance(each.data, Function):
                    self.listeners[each.data.site.node] = each
        for each in (call.receiver, *call.arguments):
            if (
                isinstance(each.data, Instance)
                and each.data.owner
                and each.data.owner.node.kind == "class_body"
            ):
                self.listeners[each.data.owner.node] = each
        return site.opaque(call.type if call.name == "new" else "")

    def notify(self, listener: Value) -> None:
        data, site = listener.data, listener.site
        with self.perhaps():
            if isinstance(data, Function):
                self.apply(listener, [site.opaque() for _ in range(_arity(data))], site)
            else:
                for method in data.owner.methods:
                    self.run(method, listener, [site.opaque() for _ in method.parameters], site)


def _arity(function: Function) -> int:
    return len(function.site.node.inside("parameters")) or 1
