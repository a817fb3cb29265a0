"""The objects that an annotation stands for."""

import ast

from conformance.languages.python.flow.variants import Values
from conformance.languages.python.frameworks.schemas import origin_name, union_members, without_metadata
from conformance.languages.python.interpreter.core import Interpreter
from conformance.languages.python.interpreter.values import (
    Class,
    External,
    Instance,
    Opaque,
    Scope,
    Subscripted,
    Value,
)

_CARRIERS = frozenset(
    [
        "Awaitable",
        "Coroutine",
        "Generator",
        "AsyncGenerator",
        "Iterator",
        "AsyncIterator",
        "ClassVar",
        "Final",
    ]
)
_COLLECTIONS = ("list", "sequence", "iterable", "dict", "mapping")

_Written = tuple[ast.expr, Scope | None]


class Annotations:
    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter = interpreter
        self._instances: dict[Class, Instance] = {}
        self._values: dict[_Written, Value] = {}
        self._objects: dict[_Written, Values] = {}

    def value(self, node: ast.expr, scope: Scope) -> Value:
        if (key := _written(node, scope)) not in self._values:
            self._values[key] = self._interpreter.annotation(node, scope)
        return self._values[key]

    def objects(self, node: ast.expr | None, scope: Scope) -> Values:
        """Of the types that it names. The list must not be changed."""
        if node is None:
            return []
        if (key := _written(node, scope)) not in self._objects:
            self._objects[key] = self._of_type(self.value(node, scope))
        return self._objects[key]

    def instance_of(self, cls: Class) -> Instance:
        if cls not in self._instances:
            self._instances[cls] = self._interpreter.last_instance.get(cls) or Instance(0, cls)
        return self._instances[cls]

    def _of_type(self, annotation: Value) -> Values:
        found: Values = []
        for member in union_members(without_metadata(annotation)[0]):
            name = origin_name(member)
            if isinstance(member, Subscripted) and name.rpartition(".")[2] in _CARRIERS:
                found += self._of_type(member.items[-1 if name.endswith("Coroutine") else 0])
            elif isinstance(member, Subscripted) and name.rpartition(".")[2].lower() in _COLLECTIONS:
                items = self._of_type(member.items[-1]) if member.items else []
                found.append(items if len(member.items) < 2 else {Opaque(): it for it in items})
            elif isinstance(cls := getattr(member, "origin", member), Class):
                found.append(self.instance_of(cls))
            elif name and not name.startswith(("typing.", "collections.abc.", "builtins.object")):
                found.append(External(name, ()))
        return found


def _written(node: ast.expr, scope: Scope) -> _Written:
    """The variants of a function have empty scopes, so they all see the same names."""
    return node, scope if scope.values or scope.outer else scope.parent
