"""The interpreter: what it remembers, and the operations that its parts and their users share."""

import ast
from typing import Protocol

from conformance.languages.budget import Condition
from conformance.languages.python.interpreter import (
    calls,
    definitions,
    expressions,
    imports,
    instances,
    objects,
    statements,
)
from conformance.languages.python.interpreter.layout import Layout, Place
from conformance.languages.python.interpreter.machine import Machine
from conformance.languages.python.interpreter.values import (
    Arguments,
    Class,
    Function,
    Instance,
    Module,
    Scope,
    Value,
)


class Observer(Protocol):
    """Whoever the code is read for. It is also what the models of `Library.for_observer` are given."""

    def overflowed(self, site: Arguments) -> None:
        """The code at `site` nests too deeply, and was left half read."""


class Interpreter:
    def __init__(self, layout: Layout, library: objects.Library, observer: Observer) -> None:
        self.layout = layout
        self.library = library
        self.observer = observer
        self.machine = Machine()

        # Where it is now.
        self.within: tuple[calls.Activity, ...] = ()  # outermost first
        self.frames = [calls.Frame()]
        self.running: dict[ast.AST, int] = {}  # calls of each function that have not returned
        self.contexts: list[Value] = []  # of the `with` blocks being run
        self.statement_call: ast.expr | None = None  # the latest call whose result is thrown away
        self.unquoting: tuple[str, ...] = ()  # forward references being resolved
        self.new_class: Class | None = None  # the one that a metaclass is being told of
        self.deferring_imports = False

        # What it has met.
        self.modules: dict[Place, Module] = {}
        self.visited: set[ast.AST] = set()  # calls and decorators
        # What each attribute was taken from, and what each call called; opaque where that varied.
        self.operands: dict[ast.expr, Value] = {}
        self.own_decorators: set[ast.expr] = set()  # the project's, so what they give is known
        self.last_function: dict[ast.AST, Function] = {}
        self.last_scope: dict[ast.AST, Scope] = {}  # of each function that ran
        self.last_instance: dict[Class, Instance] = {}
        self.marks: set[str] = set()  # attributes that the project has put on its functions and classes
        self.skipped: list[statements.Skipped] = []
        self.branch_ends: dict[Condition, tuple[ast.stmt, calls.Frame]] = {}  # of those that may not run
        self.wasteful: set[ast.AST] = set()  # functions that used up an allowance and registered nothing
        self.imported_by_name: dict[ast.AST, list[imports.NamedImport]] = {}  # by each `import_module`
        self.lost_an_import = False  # a module was imported by a name that is not known

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return self.machine.conditions

    load = objects.load
    lookup = objects.lookup
    attribute = objects.attribute
    inherited = objects.inherited
    annotation = objects.annotation
    unquoted = objects.unquoted
    special = objects.special
    invoke = objects.invoke
    truth = objects.truth
    elements = objects.elements
    call = calls.call
    attempt = calls.attempt
    default_of = instances.default_of
    fill_fields = instances.fill_fields
    evaluate = expressions.evaluate
    operate = expressions.operate
    entries = expressions.entries
    item = expressions.item
    each = expressions.each
    function = expressions.function
    assign = definitions.assign
    set_attribute = definitions.set_attribute
    run_body = statements.run_body
    run_detached = statements.run_detached
    enter = statements.enter
    module_at = imports.module_at
    module_of = imports.module_of
    submodule = imports.submodule
    imported = imports.imported
    import_one = imports.import_one
