"""Control flow."""

import ast
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any, Literal

from msgspec import Struct

from conformance.languages.python.interpreter.calls import Activity, Frame
from conformance.languages.python.interpreter.definitions import Definitions
from conformance.languages.python.interpreter.machine import Condition, Raised
from conformance.languages.python.interpreter.operators import equal
from conformance.languages.python.interpreter.values import (
    OPAQUE,
    Arguments,
    Class,
    External,
    Instance,
    Module,
    Scope,
    Subscripted,
    Value,
    Yielded,
    either,
    when_present,
)
from conformance.languages.python.syntax.parsing import is_main_guard

Jump = Literal["return", "break", "continue"] | None

_MAX_NESTED_FORKS = 40
_MAX_TURNS = 200  # of a `while` loop
_CATCH_ALL = ("builtins.Exception", "builtins.BaseException")


class Skipped(Struct, frozen=True):
    """Code that does not run while an optional setting is unset."""

    body: list[ast.stmt]
    scope: Scope
    conditions: tuple[Condition, ...]


class Statements(Definitions):
    def __init__(self, budget: int) -> None:
        super().__init__(budget)
        self.skipped: list[Skipped] = []
        self.deferring_imports = False
        self.branch_ends: dict[Condition, tuple[ast.stmt, Frame]] = {}  # of those that may not run
        self.contexts: list[Value] = []  # of the `with` blocks being run

    def import_names(self, node: ast.Import | ast.ImportFrom, scope: Scope) -> None:
        raise NotImplementedError

    def run_body(self, body: list[ast.stmt], scope: Scope) -> None:
        if self._block(body, scope) != "return" and scope.function:
            self.frames[-1].returned.append(None)

    def run_detached(self, body: list[ast.stmt], scope: Scope) -> None:
        """Runs top-level code. It goes on past a statement that fails, as what follows is still source."""
        assuming, conditions, deferring = self.assuming, self.conditions, self.deferring_imports
        self.deferring_imports = False
        outer, self.within = self.within, (*self.within, Activity(body=body, scope=scope))
        self.frames.append(Frame())
        try:
            for position in range(len(body)):
                self.last_progress = self.steps
                try:
                    if any(self._statement(body, position, scope)):
                        break
                except Raised:
                    continue
                except RecursionError:
                    place = ast.copy_location(ast.Constant(None), body[position])
                    self.observer.overflowed(Arguments([], {}, place, scope.module.file))
        finally:
            self.frames.pop()
            self.within = outer
            self.assuming, self.conditions, self.deferring_imports = assuming, conditions, deferring

    def _block(self, body: list[ast.stmt], scope: Scope) -> Jump:
        for position in range(len(body)):
            jump, finished = self._statement(body, position, scope)
            if jump or finished:
                return jump
        return None

    def _statement(self, block: list[ast.stmt], position: int, scope: Scope) -> tuple[Jump, bool]:
        """The jump, and whether the rest of the block was run as part of a branch."""
        self.steps += 1
        self.assuming = False
        node = block[position]
        if isinstance(node, ast.If):
            return self._if(node, block, position + 1, scope)
        handler = _HANDLERS.get(type(node).__name__)
        return (handler(self, node, scope) if handler else None), False

    def _if(self, node: ast.If, block: list[ast.stmt], following: int, scope: Scope) -> tuple[Jump, bool]:
        if isinstance(scope, Module) and is_main_guard(node):
            return self._block(node.orelse, scope), False
        test = self.evaluate(node.test, scope)
        if isinstance(test, External) and test.name == "typing.TYPE_CHECKING":
            self.deferring_imports = True
            self._block([it for it in node.body if isinstance(it, ast.Import | ast.ImportFrom)], scope)
            self.deferring_imports = False
            return self._block(node.orelse, scope), False
        truth = self.truth(test)
        if truth is None:
            sides = [node.body, node.orelse]
            leaves = [bool(side) and isinstance(side[-1], ast.Return | ast.Continue) for side in sides]
            if leaves[0] == leaves[1] or self.fork_depth > _MAX_NESTED_FORKS:
                return self._any_of(sides, scope), False
            sides[leaves[0]] = [*sides[leaves[0]], *block[following:]]
            return self._any_of(sides, scope), True
        taken, other = (node.body, node.orelse) if truth else (node.orelse, node.body)
        if not self.assuming:
            return self._block(taken, scope), False
        if self._gives_up(taken, scope):  # then the setting is not optional after all
            self._forget_tested(node.test, scope)
            return self._block(other, scope), False
        jump = self._steered(taken, scope)
        if missed := other + (block[following:] if jump else []):
            self.skipped.append(Skipped(missed, scope, self.conditions))
        return jump, False

    def _steered(self, body: list[ast.stmt], scope: Scope) -> Jump:
        frame = self.frames[-1]
        frame.steered = True
        frame.steering += 1
        try:
            return self._block(body, scope)
        finally:
            frame.steering -= 1

    def _gives_up(self, body: list[ast.stmt], scope: Scope) -> bool:
        match body[-1:]:
            case [ast.Raise()]:
                return True
            case [ast.Expr(ast.Call(ast.Name() | ast.Attribute(ast.Name()) as function))]:
                callee = self.evaluate(function, scope)
                return isinstance(callee, External) and callee.name in (
                    "sys.exit",
                    "builtins.exit",
                    "builtins.quit",
                )
        return False

    def _forget_tested(self, test: ast.expr, scope: Scope) -> None:
        for node in ast.walk(test):
            if isinstance(node, ast.Name) and node.id in scope.assumed and not scope.values.get(node.id):
                self.store(scope, node.id, OPAQUE)

    def _branch(self, body: list[ast.stmt], scope: Scope) -> Jump:
        if body and self.conditions:
            self.branch_ends.setdefault(self.conditions[-1], (body[-1], self.frames[-1]))
        return self._block(body, scope)

    def _any_of(self, bodies: list[list[ast.stmt]], scope: Scope) -> Jump:
        jumps = set(self.fork([partial(self._branch, body, scope) for body in bodies]))
        if len(jumps) == 1:
            return jumps.pop()
        if jumps & {"return", "break"}:  # what follows may be cut short
            self.conditions = (*self.conditions, Condition("conditional"))
        return "continue" if jumps and None not in jumps else None

    def _for(self, node: ast.For | ast.AsyncFor, scope: Scope) -> Jump:
        jump: Jump = None

        def body(element: Value) -> bool:
            nonlocal jump
            self.assuming = assuming
            self.assign(node.target, element, scope)
            jump = self._block(node.body, scope)
            return jump in ("return", "break")

        collection = self.evaluate(node.iter, scope)
        assuming, conditions, returns = self.assuming, self.conditions, len(self.frames[-1].returned)
        stopped = self.each(collection, body)
        if len(self.frames[-1].returned) == returns:
            self.conditions = conditions
        if stopped:
            return "return" if jump == "return" else None
        return self._block(node.orelse, scope)

    def _while(self, node: ast.While, scope: Scope) -> Jump:
        start, conditions = self.steps, self.conditions
        turns, write_offs = count(), self.write_offs
        while (truth := self.truth(self.evaluate(node.test, scope))) is not False:
            is_endless = next(turns) > _MAX_TURNS or self.overran(start) or self.write_offs > write_offs + 1
            if truth is None or self.conditions is not conditions or is_endless:
                self.perhaps(partial(self._block, node.body, scope))
                self.conditions = conditions
                self.write_off(start)
                return None
            jump = self._block(node.body, scope)
            if jump in ("return", "break"):
                return "return" if jump == "return" else None
        return self._block(node.orelse, scope)

    def _try(self, node: ast.Try, scope: Scope) -> Jump:
        """Libraries are taken not to fail, so a handler runs only for the project's own `raise`."""
        try:
            jump = self._block(node.body, scope) or self._block(node.orelse, scope)
        except Raised as raised:
            handler = next((it for it in node.handlers if self._catches(it, raised.value, scope)), None)
            if handler is None:
                raise
            if handler.name:
                self.store(scope, handler.name, raised.value)
            jump = self._block(handler.body, scope)
        return self._block(node.finalbody, scope) or jump

    def _catches(self, handler: ast.ExceptHandler, error: Value, scope: Scope) -> bool:
        if handler.type is None:
            return True
        cls = error.cls if isinstance(error, Instance) else error
        ancestry = cls.ancestry if isinstance(cls, Class) else [cls]
        names = {base.name for base in ancestry if isinstance(base, External)}
        if "builtins.SystemExit" not in names:
            names.update(_CATCH_ALL)
        caught = self.evaluate(handler.type, scope)
        options = (
            caught.items
            if isinstance(caught, Subscripted)
            else caught
            if isinstance(caught, tuple)
            else [caught]
        )
        return any(it.name in names if isinstance(it, External) else it in ancestry for it in options)

    def _with(self, node: ast.With | ast.AsyncWith, scope: Scope) -> Jump:
        outer = self.contexts
        try:
            return self._enter_and_run(node, scope)
        finally:
            self.contexts = outer

    def _enter_and_run(self, node: ast.With | ast.AsyncWith, scope: Scope) -> Jump:
        for item in node.items:
            value = self.evaluate(item.context_expr, scope)
            self.contexts = [*self.contexts, value]
            value = self.enter(value)
            if item.optional_vars:
                self.assign(item.optional_vars, value, scope)
        return self._block(node.body, scope)

    def enter(self, manager: Value) -> Value:
        """What `with manager as ...` gives."""
        if isinstance(manager, Yielded):
            return either(map(when_present, manager))
        hook = self.special(manager, "__enter__") or self.special(manager, "__aenter__")
        return self.invoke(hook) if hook else manager

    def _match(self, node: ast.Match, scope: Scope) -> Jump:
        subject = self.evaluate(node.subject, scope)
        assuming, possible = self.assuming, []
        for case in node.cases:
            fits = self._fits(case.pattern, subject, scope)
            if fits is False:
                if assuming:
                    self.skipped.append(Skipped(case.body, scope, self.conditions))
                continue
            possible.append(case.body)
            if fits and not case.guard:
                break
        else:
            possible.append([])
        return self._block(possible[0], scope) if len(possible) == 1 else self._any_of(possible, scope)

    def _fits(self, pattern: ast.pattern, subject: Value, scope: Scope) -> bool | None:
        match pattern:
            case ast.MatchValue(value):
                return equal(subject, self.evaluate(value, scope))
            case ast.MatchSingleton(constant):
                return equal(subject, constant, identity=True)
            case ast.MatchOr(patterns):
                fits = {self._fits(option, subject, scope) for option in patterns}
                return True in fits or (None if None in fits else False)
            case ast.MatchAs(None, name):
                self.store(scope, name or "_", subject)
                return True
        for part in ast.walk(pattern):
            if captured := getattr(part, "name", None):
                self.store(scope, captured, OPAQUE)
        return None

    def _return(self, node: ast.Return, scope: Scope) -> Jump:
        value = node.value and self.evaluate(node.value, scope)
        frame = self.frames[-1]
        frame.returned.append(value)
        frame.steered |= self.assuming
        return "return"

    def _raise(self, node: ast.Raise, scope: Scope) -> None:
        raise Raised(self.evaluate(node.exc, scope) if node.exc else OPAQUE)

    def _expression(self, node: ast.Expr, scope: Scope) -> None:
        if not isinstance(node.value, ast.Constant):
            self.statement_call = node.value
            self.evaluate(node.value, scope)


_HANDLERS: dict[str, Callable[[Statements, Any, Scope], Jump]] = {
    "Assign": Statements._assignment,
    "AnnAssign": Statements._annotated_assignment,
    "AugAssign": Statements._augmented_assignment,
    "TypeAlias": Statements._type_alias,
    "Delete": Statements._delete,
    "ClassDef": Statements._define_class,
    "While": Statements._while,
    "Match": Statements._match,
    "Return": Statements._return,
    "Raise": Statements._raise,
    "Expr": Statements._expression,
    "Break": lambda *_: "break",
    "Continue": lambda *_: "continue",
    **dict.fromkeys(("Import", "ImportFrom"), lambda self, node, scope: self.import_names(node, scope)),
    **dict.fromkeys(("Global", "Nonlocal"), Statements._outer_names),
    **dict.fromkeys(("FunctionDef", "AsyncFunctionDef"), Statements._define_function),
    **dict.fromkeys(("For", "AsyncFor"), Statements._for),
    **dict.fromkeys(("Try", "TryStar"), Statements._try),
    **dict.fromkeys(("With", "AsyncWith"), Statements._with),
}
