"""The interpreter, as readers and models of libraries see it."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NoReturn

from conformance.languages.typescript.interpreter import calls, loops, objects, operators, statements
from conformance.languages.typescript.interpreter.expressions import HANDLERS
from conformance.languages.typescript.interpreter.machine import Branch, Machine
from conformance.languages.typescript.interpreter.modules import Modules, Resolver
from conformance.languages.typescript.interpreter.scopes import Block
from conformance.languages.typescript.interpreter.values import (
    OPAQUE,
    Arguments,
    Model,
    Module,
    Object,
    Opaque,
    Place,
    Runtime,
    Scope,
    Thrown,
    Value,
)
from conformance.languages.typescript.manifests import project_of
from conformance.languages.typescript.syntax.parsing import Node, parse
from conformance.source.files import SourceFile

_STACK_DEPTH = 6000  # each call in the project's code takes about twenty frames here
_MAX_NESTING = 400  # expressions within expressions, across calls


class Interpreter(Machine):
    place: Place  # the latest call

    def __init__(
        self,
        resolver: Resolver,
        models: Mapping[str, Model],
        methods: Callable[[Runtime, Value, str], Value],
    ) -> None:
        super().__init__()
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _STACK_DEPTH))
        self.models = models
        self.methods = methods
        self.modules: Modules = Modules(self, resolver)
        self.globals = Object()
        self.undeclared: dict[SourceFile, set[str]] = defaultdict(set)  # the names read that no scope held
        self.on_unread: list[Callable[[Value, Arguments], object]] = []  # told of each call not followed
        self.unread_calls = 0
        self.overflowed = False  # some code was nested too deeply to be read
        self.depth = 0  # of calls
        self.steps_when_off = 0
        self.assumptions: list[tuple[Object, str]] = []  # the settings that the latest condition has read
        self.statement_call: Node | None = None  # the call whose result is not used
        self.codes: dict[int, calls.Code] = {}  # these three are by the id of a node
        self.blocks: dict[int, Block] = {}
        self.written: dict[int, set[tuple[str, bool]]] = {}
        self._nesting = 0
        self._versions: dict[tuple[str, str], str | None] = {}

    def load(self, file: SourceFile) -> Module:
        """Runs a module's top-level code, once."""
        self.place = Place(file, parse(file).root)
        return self.modules.load(file)

    def attempt(self, work: Branch) -> Value:
        """For work that starts outside the project's code, which goes on whatever happens in it."""
        depth, catching, assuming = len(self.journals), self.catching, self.assuming
        self.catching = None
        if not self.depth:
            self.last_progress = self.steps
        try:
            return work()
        except (Thrown, RecursionError) as failure:
            self.overflowed |= isinstance(failure, RecursionError)
            if len(self.journals) > depth:
                paths = self.unwind(depth, None)
                for path in paths:
                    path.result = None
                self.resume(paths)
            return OPAQUE
        finally:
            self.catching, self.assuming = catching, assuming

    def run_detached(self, body: Sequence[Node], scope: Scope) -> None:
        """Runs top-level code. It goes on past a statement that fails, as what follows is still source."""
        depth, jump, calls_depth, self.depth = len(self.journals), None, self.depth, 0
        try:
            for statement in body:
                jump = self.attempt(partial(self.run_statements, [statement], scope))
                if jump == calls.RETURN:
                    break
            self.attempt(partial(self.land, depth, None, (calls.RETURN,)))
        finally:
            self.depth = calls_depth

    def evaluate(self, node: Node | None, scope: Scope) -> Value:
        self.steps += 1
        if node is None:
            return OPAQUE
        handler = HANDLERS.get(node.type)
        if handler is None or self._nesting > _MAX_NESTING:
            self.overflowed |= handler is not None
            return Opaque(Place(scope.module.file, node))
        self._nesting += 1
        try:
            return handler(self, node, scope)
        finally:
            self._nesting -= 1

    def use_assumption(self, holder: Object, name: str) -> None:
        self.assuming = True
        if len(self.assumptions) < 32:
            self.assumptions.append((holder, name))

    def run_statements(self, body: Sequence[Node], scope: Scope) -> Value:
        return statements.run_statements(self, body, scope)

    def call(self, callee: Value, arguments: Arguments) -> Value:
        return calls.call(self, callee, arguments)

    def get(self, target: Value, key: Value, place: Place | None = None) -> Value:
        return objects.get(self, target, key, place)

    def put(self, target: Value, key: Value, value: Value) -> None:
        objects.put(self, target, key, value)

    def own_keys(self, target: Value) -> list[str] | None:
        return objects.own_keys(self, target)

    def elements(self, iterable: Value) -> list[Value]:
        return objects.elements(self, iterable)

    def each(self, elements: Iterable[Value], visit: Callable[[Value], object]) -> None:
        def visited(element: Value) -> None:
            visit(element)

        loops.visit_all(self, elements, visited)

    def truth(self, value: Value) -> bool | None:
        return operators.truth(value)

    def to_text(self, value: Value) -> str | Opaque:
        return objects.to_text(self, value)

    def follow(self, values: Iterable[Value]) -> None:
        calls.follow(self, values)

    def escape(self, values: Iterable[Value]) -> None:
        values = list(values)
        self.follow(values)
        for value in values:
            self.forget(value)

    def throw(self, message: str, place: Place) -> NoReturn:
        error = Object(self.clock, {"message": message})
        error.prototype = OPAQUE
        raise Thrown(error, place)

    def version_of(self, package: str, file: SourceFile) -> str | None:
        if (key := (package, file.name)) not in self._versions:
            self._versions[key] = project_of(self.modules.resolver.tree, file).installs(package)
        return self._versions[key]

    def names_in(self, path: str) -> list[str]:
        return self.modules.names_in(path)

    def find(self, path: str) -> SourceFile | None:
        return self.modules.find(path)
