"""The code behind a chain of attributes: the getters that it runs, and what set the variables on its way."""

import ast
from collections.abc import Callable, Iterable

from conformance.languages.python.flow.environments import Env
from conformance.languages.python.flow.provenance import Provenance, Routine
from conformance.languages.python.interpreter.values import (
    Bound,
    Class,
    External,
    Function,
    Instance,
    Module,
)

_Keys = tuple[str, ...]
_NONE: tuple[_Keys, _Keys] = (), ()


class Reads:
    """Many functions read the same variables, so each answer is kept."""

    def __init__(self, provenance: Provenance, key: Callable[[Env], str]) -> None:
        self._provenance, self._inference, self._key = provenance, provenance.inference, key
        self._of_names: dict[tuple[str, Env, Env | Module], _Keys] = {}
        self._of_attributes: dict[tuple[Instance | Class, str], tuple[_Keys, _Keys]] = {}

    def on_the_way(self, node: ast.expr, reader: Env) -> tuple[_Keys, _Keys]:
        """The keys of the getters, and those of the setters."""
        inference = self._inference
        getters, setters = _NONE
        while isinstance(node, ast.Attribute):
            for base in inference.values(node.value, reader):
                if isinstance(base, (Instance, Class)):
                    getting, setting = self._of_attribute(base, node.attr)
                    getters, setters = getters + getting, setters + setting
                elif isinstance(base, Module):
                    setters += self._of_name(node.attr, inference.env_of(base), reader)
                elif isinstance(base, External) and node.attr == "lifespan_context":
                    setters += self._keys(inference.lifespans(base))
            node = node.value
        if (
            isinstance(node, ast.Name)
            and node.id not in reader.own
            and (holder := inference.holder(node.id, reader))
        ):
            setters += self._of_name(node.id, holder, reader)
        return getters, setters

    def _of_name(self, name: str, holder: Env, reader: Env) -> _Keys:
        module = reader.scope.module
        # All the functions of a module get the same answer.
        question = name, holder, reader if reader.scope is module else module
        if question not in self._of_names:
            self._of_names[question] = self._keys(self._provenance.of_name(name, holder, reader))
        return self._of_names[question]

    def _of_attribute(self, base: Instance | Class, name: str) -> tuple[_Keys, _Keys]:
        if (base, name) not in self._of_attributes:
            getters: _Keys = ()
            setters: list[Routine] = []
            if isinstance(cls := base.cls if isinstance(base, Instance) else base, Class):
                member = self._inference.interpreter.attribute(cls, name, None)
                if isinstance(member, Function) and member.binding == "property":
                    getters = (self._key(self._inference.method_of(member, base)),)
                elif not isinstance(member, Function | Bound):
                    setters.append(cls)
            setters += self._provenance.of_attribute(base, name)
            self._of_attributes[base, name] = getters, self._keys(setters)
        return self._of_attributes[base, name]

    def _keys(self, setters: Iterable[Routine]) -> _Keys:
        return tuple([self._key(self._inference.as_started(it)) for it in setters])
