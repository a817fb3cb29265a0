"""Which code gave a variable or an attribute its content.

A handler that only reads `BOOKS` depends on whatever filled it at start-up, so the call graph counts
the reading as a call to that code.
"""

import ast
from collections.abc import Iterator

from conformance.languages.python.flow.environments import Env, body_of
from conformance.languages.python.flow.inference import Inference
from conformance.languages.python.frameworks.registry import ServerState, server_of
from conformance.languages.python.interpreter.values import (
    Arguments,
    Class,
    External,
    Function,
    Instance,
    Module,
    Value,
)
from conformance.languages.python.syntax.parsing import is_main_guard

Routine = Function | Class | Module  # a class or a module stands for the code that defines it


class Provenance:
    def __init__(self, inference: Inference) -> None:
        self.inference = inference
        self.reader, self.interpreter = inference.reader, inference.interpreter
        self._scripts: dict[ast.If, Function] = {}

    def of_name(self, name: str, holder: Env, reader: Env) -> Iterator[Routine]:
        """For a variable that `holder` binds, and that `reader` reads."""
        if (declaring := self.inference.declaring(holder, name)) is None:
            return
        holder, name = declaring
        scope, written = holder.scope, holder.body.values.get(name)
        is_assigned = any(isinstance(it, ast.expr) for it in written or ())
        if isinstance(scope, Module) and is_assigned:
            if holder is not reader and (scope is not reader.scope.module or _is_loaded(name, holder)):
                yield scope
            yield from self.inference.setters(name, scope)
            if holder is not reader:
                yield from self._fillers(name, holder)
        elif scope.function and scope.called_at and _may_hold_data(scope.values.get(name)):  # a closure's
            if is_assigned or name in holder.body.parameters:
                yield scope.function
            if name in holder.body.parameters:
                yield from self._containing(scope.called_at)

    def of_attribute(self, base: Instance | Class, name: str) -> Iterator[Routine]:
        if (
            isinstance(base, Instance)
            and isinstance(base.cls, Class)
            and _may_hold_data(base.values.get(name))
        ):
            for cls in (it for it in base.cls.ancestry if isinstance(it, Class)):
                for method in cls.values.values():
                    if isinstance(method, Function) and method.node in self.interpreter.last_scope:
                        body = body_of(method.node)
                        if f"self.{name}" in body.values or f"self.{name}" in body.changed:
                            yield method
            given = (*base.site.positional, *base.site.keywords.values()) if base.site else ()
            if base.site and any(it is base.values[name] for it in given):
                yield from self._containing(base.site)

    def starters(self) -> Iterator[Routine]:
        """The commands and scripts that start a server."""
        for event in self.reader.events:
            if isinstance(event.subject, ServerState) and event.within:
                first = event.within[0]
                if isinstance(first.callee, Function):
                    yield first.callee
                elif isinstance(module := first.scope, Module):
                    guards = (
                        it for it in module.tree.body if isinstance(it, ast.If) and it.body is first.body
                    )
                    yield next((self._script(it, module) for it in guards), module)

    def _fillers(self, name: str, holder: Env) -> Iterator[Function]:
        """The module's functions that start-up ran, and that change the variable's object in place."""
        for node in holder.body.definitions:
            scope = self.interpreter.last_scope.get(node)
            if scope and scope.function:
                body = body_of(node)
                if name in body.changed and name not in body.bound:
                    yield scope.function

    def _containing(self, call: Arguments) -> Iterator[Routine]:
        """The code in which a call is written."""
        if module := self.interpreter.modules.get(self.interpreter.layout.place_of(call.file)):
            yield self._at(module, call.node.lineno)

    def _at(self, module: Module, line: int) -> Routine:
        guard = next((it for it in module.tree.body if is_main_guard(it) and _holds(it, line)), None)
        found: Routine = self._script(guard, module) if isinstance(guard, ast.If) else module
        node: ast.AST = module.tree
        while inner := next((it for it in body_of(node).definitions if _holds(it, line)), None):
            node, scope = inner, self.interpreter.last_scope.get(inner)
            if scope and scope.function:
                found = scope.function
        return found

    def _script(self, guard: ast.If, module: Module) -> Function:
        """A `__main__` block, as a function."""
        if guard not in self._scripts:
            (node,) = ast.parse("def __main__(): pass").body
            assert isinstance(node, ast.FunctionDef)
            node.body = guard.body
            self._scripts[guard] = Function(0, ast.copy_location(node, guard), module, {})
        return self._scripts[guard]


def _is_loaded(name: str, module: Env) -> bool:
    """Whether a variable of the reader's own module can owe anything to what that module loads."""
    if all(isinstance(it, ast.Constant) for it in module.body.values[name]):
        return False
    value = module.scope.values.get(name)
    return not (_is_logger(value) or server_of(value))


def _is_logger(value: Value) -> bool:
    return isinstance(value, External) and value.name.startswith(("logging.", "structlog."))


def _holds(node: ast.stmt, line: int) -> bool:
    return node.lineno <= line <= (node.end_lineno or 0)


def _may_hold_data(value: Value) -> bool:
    """A setting, a function, a logger or the server itself was loaded from nowhere."""
    if isinstance(value, Instance):
        return isinstance(value.cls, Class) and value.state is None
    if isinstance(value, External):
        return value.made_from is not None and not _is_logger(value)
    return not isinstance(value, Function | Class | Module | str | int | float | None)
