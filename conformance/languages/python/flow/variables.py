"""The variables that outlive one body: their keys, and the texts that start-up left in them."""

import ast
from collections.abc import Iterator

from conformance.languages.python.flow.environments import Env
from conformance.languages.python.flow.inference import Inference
from conformance.languages.python.flow.variants import Values, informative
from conformance.languages.python.interpreter.imports import VIRTUAL_ROOT
from conformance.languages.python.interpreter.library.files import PATH
from conformance.languages.python.interpreter.values import Class, Instance, Module, Value, primitive
from conformance.model.code import Store
from conformance.model.composing import joined
from conformance.model.origins import PROJECT_ROOT, RECEIVER, Constant, Origin, Parameter, one_of


class Variables:
    def __init__(self, inference: Inference, env: Env) -> None:
        self._inference = inference
        self._env = env

    def parameters(self, *, is_handler: bool) -> dict[str, Origin]:
        """No call in the project gives a handler its defaults, or a command its options."""
        function = self._env.scope.function
        if function is None:
            return {}
        unspelled = self.defaults() if is_handler else {}
        if function.is_entry or function.options:
            unspelled = {
                name: text for name, it in function.options.items() if (text := _texts(informative([it])))
            }
        found: dict[str, Origin] = {name: Parameter(name) for name in self._env.body.parameters}
        if function.owner and function.binding != "static" and function.node.args.args:
            found[function.node.args.args[0].arg] = Parameter(RECEIVER)
        return found | {name: one_of((found[name], it)) for name, it in unspelled.items() if name in found}

    def in_order(self) -> list[str]:
        """Its parameters, without the receiver."""
        function = self._env.scope.function
        if function is None:
            return []
        names = [it.arg for it in (*function.node.args.posonlyargs, *function.node.args.args)]
        return names[bool(function.owner and function.binding != "static") :]

    def defaults(self) -> dict[str, Origin]:
        """Those that are known texts."""
        written = self._env.scope.function.defaults.items() if self._env.scope.function else ()
        default_of = self._inference.interpreter.default_of
        return {name: text for name, it in written if (text := _texts(informative([default_of(it)])))}

    def left(self, variables: dict[str, Origin]) -> Iterator[Store]:
        """The variables of a module or a class, and those of a function that inner ones may read."""
        if self._env.scope.function is None or self._env.body.definitions:
            yield from (Store(_key(self._env, name), origin) for name, origin in variables.items())

    def text_of(self, node: ast.expr) -> Origin | None:
        return _texts(self._left_by_start_up(node))

    def _left_by_start_up(self, node: ast.expr) -> Values:
        inference = self._inference
        match node:
            case ast.Name(name) if (
                holder := inference.holder(name, self._env)
            ) and name in holder.scope.values:
                is_reassigned = isinstance(holder.scope, Module) and inference.setters(name, holder.scope)
                return [] if is_reassigned else inference.name(name, holder)
            case ast.Attribute(whole, name):
                owners = inference.values(whole, self._env)
                return informative(
                    it.values.get(name) for it in owners if isinstance(it, Instance | Class | Module)
                )
            case ast.Subscript(whole, ast.Constant(key)):
                return informative(
                    it.get(key) for it in self._left_by_start_up(whole) if isinstance(it, dict)
                )
        return []

    def key_of(self, node: ast.Name | ast.Attribute) -> str:
        if isinstance(node, ast.Name):
            holder = self._inference.holder(node.id, self._env)
            return self._declared_key(holder, node.id) if holder else ""
        for owner in self._inference.values(node.value, self._env):
            if isinstance(owner, Module):
                return self._declared_key(self._inference.env_of(owner), node.attr)
            if isinstance(cls := owner.cls if isinstance(owner, Instance) else owner, Class):
                first = [it for it in cls.ancestry if isinstance(it, Class)][
                    -1
                ]  # its heirs share its attributes
                return _key(self._inference.env_of(first), node.attr)
        return ""

    def _declared_key(self, holder: Env, name: str) -> str:
        holder, name = self._inference.declaring(holder, name) or (holder, name)
        return _key(holder, name)


def _key(holder: Env, name: str) -> str:
    return f"{holder.scope.module.file.name}:{getattr(holder.node, 'lineno', '')}:{name}"


def _texts(values: Values) -> Origin | None:
    texts = [_text(primitive(each)) for each in values]
    return one_of(it for it in texts if it) if texts and all(texts) else None


def _text(value: Value) -> Origin | None:
    if isinstance(value, Instance) and value.is_a(PATH) and value.state:
        value = str(value.state)
    if not isinstance(value, str):
        return None
    text, root = str.__str__(value), VIRTUAL_ROOT.rstrip("/")
    return (
        joined([PROJECT_ROOT, Constant(text.removeprefix(root))]) if text.startswith(root) else Constant(text)
    )
