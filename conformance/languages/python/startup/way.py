"""Walks the code that surely runs, in order, until it may be serving.

The interpreter reads far more than that, and lets libraries succeed. So this walk enters no condition, loop
or `try` with a handler, and takes from the interpreter only what each attribute and call was applied to,
and which modules a call such as `import_module` surely loads, in a loop too.
"""

import ast
import builtins
import re
from collections.abc import Container
from typing import Any

from msgspec import Struct

from conformance.languages.python.interpreter.layout import Place
from conformance.languages.python.interpreter.mentions import called_name, decorator_name
from conformance.languages.python.interpreter.values import (
    Bound,
    Class,
    External,
    Function,
    Module,
    Scope,
    Value,
)
from conformance.languages.python.startup.bindings import (
    FUNCTIONS,
    bound_by,
    declared_global,
    is_open,
    module_names,
    names_bound,
    similar,
    type_parameters,
)
from conformance.languages.python.startup.evaluated import (
    Annotations,
    Use,
    call_uses,
    own_annotation,
    parameter_annotations,
    statement_uses,
    unguarded_calls,
)
from conformance.languages.python.startup.sdk import Fault
from conformance.languages.python.startup.uses import Uses
from conformance.languages.python.syntax.parsing import is_main_guard, parse, span_of
from conformance.languages.python.syntax.walking import (
    body_nodes,
    is_generator,
    nodes_of,
    per_node,
)
from conformance.model.facts import Failure
from conformance.model.regexes import regex
from conformance.source.files import SourceFile

# Other platforms, newer Pythons and gettext have some of their own.
_ALWAYS_BOUND = frozenset(
    [*dir(builtins), "WindowsError", "PythonFinalizationError", "exit", "quit", "help", "_"]
)
_IMPLICIT = regex(r"__[a-z]\w*[a-z]__")
_MAY_BLOCK = regex(r"run|run_\w*(?:async|forever|complete|app)|serve\w*|exec[lv]\w*")
_RUNNERS = ("asyncio.run", "anyio.run", "trio.run", "uvloop.run")
_EXITS = ("exit", "_exit", "quit")
_HARMLESS_HANDLERS = ("KeyboardInterrupt", "CancelledError")
_KEEPS_THE_BODY = regex(r"staticmethod|classmethod|command|(?:async)?contextmanager|list_\w+|(?:lru_)?cache")
_TURNS = frozenset([ast.Return, ast.Yield, ast.While, ast.Call])
_IMPORTS = (ast.Import, ast.ImportFrom)
_MAY_IMPORT_BY_NAME = (ast.For, ast.Expr, ast.Assign, ast.AnnAssign, ast.Return)
_WITH = (ast.With, ast.AsyncWith)
_MAX_DEPTH = 60


class _Stop(Exception):
    """What follows may never run."""


class _Place(Struct, frozen=True):
    file: SourceFile
    local: frozenset[str] | None = None  # names of the enclosing functions and class; None at the top level
    in_annotation: bool = False  # from Python 3.14 on, one may name what is defined further down


class Way:
    def __init__(self, uses: Uses, annotations_are_lazy: bool) -> None:
        self.uses, self.layout, self.operands = uses, uses.layout, uses.operands
        self.annotations_are_lazy = annotations_are_lazy
        self._imported_by_name = uses.interpreter.imported_by_name
        self.faults: list[Fault] = []
        self._loaded: set[SourceFile] = set()
        self._bound: dict[SourceFile, set[str]] = {}  # so far, in the modules that are being loaded
        self._followed: set[ast.AST] = set()
        self._blocks: dict[ast.AST, bool] = {}
        self._depth = 0

    def load(self, file: SourceFile, *, as_script: bool = False) -> None:
        module = parse(file).module
        if module is None or file in self._loaded or self._depth > _MAX_DEPTH:
            return
        self._loaded.add(file)
        if not as_script and (package := self.layout.package_of(self.layout.place_of(file))):
            self._load_place(package)
        bound = self._bound[file] = set(file.derived(declared_global))
        place = _Place(file)
        self._depth += 1
        try:
            for statement, names, binds_last, is_guard in _top_level(module):
                if not binds_last:
                    bound.update(names)
                if is_guard:
                    self._block(statement.body if as_script else [], place)
                else:
                    self._statement(statement, place)
                bound.update(names)
        except _Stop:
            pass
        finally:
            self._depth -= 1
            del self._bound[file]

    def _load_place(self, place: Place | None) -> None:
        if place and place.file:
            self.load(place.file)

    def follow(self, callee: Value, *, is_awaited: bool = True) -> None:
        """Walks the body of one of the project's functions."""
        function = _function_of(callee)
        if function is None or function.node in self._followed or self._depth > _MAX_DEPTH:
            return
        node = function.node
        if not isinstance(node, FUNCTIONS) or (isinstance(node, ast.AsyncFunctionDef) and not is_awaited):
            return
        if not all(
            _KEEPS_THE_BODY.fullmatch(it) or (function.is_entry and it in ("option", "argument"))
            for it in map(decorator_name, node.decorator_list)
        ):
            return
        if not is_awaited and is_generator(node):
            return
        self._followed.add(node)
        local = _locals(node)
        scope: Scope | None = function.closure
        while scope:
            if scope.function:
                local |= _locals(scope.function.node)
            scope = scope.parent
        self._depth += 1
        try:
            self._block(node.body, _Place(function.file, local))
        except _Stop:
            pass
        finally:
            self._depth -= 1

    def _block(self, body: list[ast.stmt], place: _Place) -> None:
        for statement in body:
            self._statement(statement, place)

    def _statement(self, node: ast.stmt, place: _Place) -> None:
        if isinstance(node, _IMPORTS):
            return self._import(node, place.file)
        is_alias = type(node).__name__ == "TypeAlias" or hasattr(node, "is_alias")
        if is_alias or getattr(node, "type_params", None):
            return None
        self._check(statement_uses(node), place)
        if self._imported_by_name and isinstance(node, _MAY_IMPORT_BY_NAME):
            self._import_by_name(node)
        if isinstance(node, FUNCTIONS):
            return self._definition(node, place)
        if isinstance(node, ast.ClassDef):
            names = _members(node)
            return self._block(node.body, _Place(place.file, place.local | names if place.local else names))
        if isinstance(node, ast.AnnAssign):
            if self._evaluates_annotations(place.file) and node in place.file.derived(
                _evaluated_declarations
            ):
                self._annotations(own_annotation(node), place)
        elif isinstance(node, ast.Try):
            if all(map(_lets_errors_through, node.handlers)):
                self._block(node.body, place)
        elif isinstance(node, _WITH) and all(self._cannot_swallow(it.context_expr) for it in node.items):
            self._block(node.body, place)
        if _ends(node) or any(map(self._may_not_go_on, _turns(node))):
            raise _Stop
        return None

    def _evaluates_annotations(self, file: SourceFile) -> bool:
        return not (self.annotations_are_lazy or file.derived(_postpones_annotations))

    def _cannot_swallow(self, manager: ast.expr) -> bool:
        callee = self.operands.get(manager)
        return isinstance(callee, External) and bool(
            re.match(r"mcp\.|builtins\.open$|pathlib\.", callee.name)
        )

    def _may_not_go_on(self, turn: ast.AST) -> bool:
        return type(turn) in (ast.Return, ast.Yield) or self._may_block(turn)

    def _may_block(self, node: ast.AST) -> bool:
        if isinstance(node, ast.While):
            return isinstance(node.test, ast.Constant)
        if not isinstance(node, ast.Call):
            return False
        function = _function_of(self.operands.get(node))
        if function is None or not isinstance(function.node, FUNCTIONS):
            return bool(_MAY_BLOCK.fullmatch(called_name(node)))
        if function.node not in self._blocks:
            self._blocks[function.node] = False
            self._blocks[function.node] = any(map(self._may_block, _turns_within(function.node)))
        return self._blocks[function.node]

    def _import(self, node: ast.Import | ast.ImportFrom, file: SourceFile) -> None:
        if isinstance(node, ast.Import):
            for alias in node.names:
                place = self.layout.resolve(alias.name, file.name)
                self._note(self.uses.imported(node, alias, file, place))
                self._load_place(place)
            return
        place = self.layout.resolve(node.module or "", file.name, node.level)
        for alias in node.names:
            self._note(self.uses.imported(node, alias, file, place))
            self._load_place(place)
            if place and place.folder is not None:
                is_member = place.file and alias.name in place.file.derived(module_names)
                if not is_member or place.file is file:
                    self._load_place(self.layout.child(place.folder, alias.name))

    def _import_by_name(self, node: ast.stmt) -> None:
        """A function that ran more than once may have imported some of them where a failure is caught."""
        for call in unguarded_calls(node):
            runs = self._imported_by_name.get(call, [])
            if len({it.frame for it in runs}) == 1:
                for file in (it.file for it in runs if it.file):
                    self.load(file)

    def _definition(self, node: ast.FunctionDef | ast.AsyncFunctionDef, place: _Place) -> None:
        decorators, are_evaluated = node.decorator_list, self._evaluates_annotations(place.file)
        innermost = getattr(decorators[-1], "func", decorators[-1]) if decorators else None
        # The SDK evaluates those of a tool even if Python does not.
        if are_evaluated or getattr(innermost, "attr", "") == "tool":
            self._annotations(parameter_annotations(node), place)
        if are_evaluated:
            self._annotations(own_annotation(node), place)
        for it in decorators if place.local is None else ():
            if isinstance(it, ast.Name) and (module := self._sole_binder(it.id, place.file)):
                self.follow(module.values.get(it.id), is_awaited=False)
        if decorators:
            self._note(self.uses.handler(node, place.file))

    def _sole_binder(self, name: str, file: SourceFile) -> Module | None:
        """The file's module, if it has run and binds the name just once."""
        module = self.uses.interpreter.modules.get(self.layout.place_of(file))
        return module if file.derived(module_names)[name] == 1 else None

    def _annotations(self, annotations: Annotations, place: _Place) -> None:
        # The interpreter reads only the annotations that a listing needs.
        for node in annotations.attributes:
            name = getattr(node.value, "id", "")
            if name not in (place.local or ()) and (module := self._sole_binder(name, place.file)):
                self.operands.setdefault(node, module.values.get(name))
        self._check(annotations.uses, _Place(place.file, place.local, in_annotation=True))

    def _check(self, uses: list[Use], place: _Place, awaited: Container[ast.AST] = ()) -> None:
        bound = self._bound.get(place.file, ())
        for node, is_awaited in uses:
            if isinstance(node, ast.Name):
                if node.id not in bound and node.id not in _ALWAYS_BOUND:
                    self._name(node, place)
            elif isinstance(node, ast.Call):
                self._call(node, place, is_awaited or node in awaited)
            else:
                self._note(self.uses.attribute(node, place.file))

    def _call(self, node: ast.Call, place: _Place, is_awaited: bool) -> None:
        callee = self.operands.get(node)
        run = node.args if isinstance(callee, External) and callee.name in _RUNNERS else []
        self._check(call_uses(node), place, run)
        self._note(self.uses.call(node, place.file))
        self.follow(callee, is_awaited=is_awaited)
        if run and isinstance(run[0], ast.Name) and place.local is None and not place.in_annotation:
            self.follow(self.uses.interpreter.module_of(place.file).values.get(run[0].id))

    def _name(self, node: ast.Name, place: _Place) -> None:
        name, file, local = node.id, place.file, place.local or ()
        is_partial = file in self._bound and not place.in_annotation
        known = self._bound[file] if is_partial else file.derived(module_names)
        if name in known or name in local or _IMPLICIT.fullmatch(name):
            return
        if not (is_open(file) or self.uses.is_ever_set(name) or name in file.derived(type_parameters)):
            meant = similar(name, [*known, *local, *_ALWAYS_BOUND])
            self._note(Failure(cause="unbound-name", name=name, similar=meant, location=span_of(file, node)))

    def _note(self, fault: Fault | None) -> None:
        if fault:
            self.faults.append(fault)


def _function_of(callee: Value) -> Function | None:
    if isinstance(callee, Class):
        return None if callee.metaclass or callee.method("__new__") else callee.method("__init__")
    if isinstance(callee, Bound):
        return _function_of(callee.callee)
    return callee if isinstance(callee, Function) else None


@per_node
def _locals(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> frozenset[str]:
    body = node.body if isinstance(node.body, list) else [node.body]
    return frozenset(bound_by([node.args, *body, *getattr(node, "type_params", ())]))


@per_node
def _members(node: ast.ClassDef) -> frozenset[str]:
    return frozenset(bound_by(node.body))


@per_node
def _top_level(module: ast.Module) -> list[tuple[Any, tuple[str, ...], bool, bool]]:
    """Each statement, the names that it binds, whether it binds them last, and whether it is the guard."""
    return [(it, names_bound(it), _binds_last(it), is_main_guard(it)) for it in module.body]


def _binds_last(node: ast.stmt) -> bool:
    """A compound statement, or `:=`, may use what it binds."""
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return ast.NamedExpr not in map(type, nodes_of(node))
    return isinstance(node, (*FUNCTIONS, ast.ClassDef))


@per_node
def _ends(node: ast.stmt) -> bool:
    """A guard that raises or exits does not count: a server that serves got past it."""
    return isinstance(node, ast.Raise) or called_name(getattr(node, "value", node)) in _EXITS


@per_node
def _turns(node: ast.stmt) -> list[ast.AST]:
    """Where it may leave its block, or never end."""
    return [it for it in nodes_of(node) if type(it) in _TURNS]


@per_node
def _turns_within(node: ast.FunctionDef | ast.AsyncFunctionDef) -> list[ast.AST]:
    return [it for it in body_nodes(node) if type(it) in _TURNS]


def _evaluated_declarations(file: SourceFile) -> set[ast.stmt]:
    """A function does not evaluate the annotations of its variables."""
    module = parse(file).module
    top = module.body if module else []
    return {*top, *(member for it in top if isinstance(it, ast.ClassDef) for member in it.body)}


def _lets_errors_through(handler: ast.ExceptHandler) -> bool:
    return handler.type is not None and ast.unparse(handler.type).rpartition(".")[2] in _HARMLESS_HANDLERS


def _postpones_annotations(file: SourceFile) -> bool:
    module = parse(file).module
    futures = (it for it in (module.body if module else ()) if getattr(it, "module", "") == "__future__")
    return "annotations" in bound_by(futures)
