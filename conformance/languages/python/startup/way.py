"""Walks the code that surely runs, in order, until it may be serving.

The interpreter reads far more than that, and lets libraries succeed. So this walk enters no condition, loop
or `try` with a handler, and takes from the interpreter only what each attribute and call was applied to.
"""

import ast
import builtins
import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from conformance.languages.python.interpreter.layout import Place
from conformance.languages.python.interpreter.mentions import called_name
from conformance.languages.python.interpreter.values import Bound, Class, External, Function, Scope, Value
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
from conformance.languages.python.startup.sdk import Fault
from conformance.languages.python.startup.uses import Uses
from conformance.languages.python.syntax.parsing import is_main_guard, parse, span_of
from conformance.languages.python.syntax.walking import (
    body_nodes,
    children,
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
_READS = (ast.Name, ast.Attribute)
_MAX_DEPTH = 60


class _Stop(Exception):
    """What follows may never run."""


class _Place(Struct, frozen=True):
    file: SourceFile
    local: frozenset[str] | None = None  # names of the enclosing functions and class; None at the top level


class Way:
    def __init__(self, uses: Uses, annotations_are_lazy: bool) -> None:
        self.uses, self.layout, self.operands = uses, uses.layout, uses.operands
        self.annotations_are_lazy = annotations_are_lazy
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
            for statement in module.body:
                if isinstance(statement, ast.If) and is_main_guard(statement):
                    bound.update(names_bound(statement))
                    self._block(statement.body if as_script else [], place)
                    continue
                # A compound statement, or `:=`, may use what it binds.
                if not _binds_last(statement):
                    bound.update(names_bound(statement))
                self._statement(statement, place)
                bound.update(names_bound(statement))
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
            for it in map(_decorator_name, node.decorator_list)
        ):
            return
        if not is_awaited and is_generator(node):
            return
        self._followed.add(node)
        local = set(_locals(node))
        scope: Scope | None = function.closure
        while scope:
            local.update(_locals(scope.function.node) if scope.function else ())
            scope = scope.parent
        self._depth += 1
        try:
            self._block(node.body, _Place(function.file, frozenset(local)))
        except _Stop:
            pass
        finally:
            self._depth -= 1

    def _block(self, body: list[ast.stmt], place: _Place) -> None:
        for statement in body:
            self._statement(statement, place)

    def _statement(self, node: ast.stmt, place: _Place) -> None:
        is_alias = type(node).__name__ == "TypeAlias" or hasattr(node, "is_alias")
        if is_alias or getattr(node, "type_params", None):
            return None
        match node:
            case ast.Import() | ast.ImportFrom():
                self._import(node, place.file)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                return self._definition(node, place)
            case ast.ClassDef():
                self._expressions([*node.decorator_list, *node.bases, *node.keywords], place)
                return self._block(
                    node.body, _Place(place.file, (place.local or frozenset()).union(bound_by(node.body)))
                )
            case ast.If(test) | ast.While(test) | ast.For(_, test) | ast.Match(test):
                self._expressions([test], place)
            case ast.Try() if all(_lets_errors_through(it) for it in node.handlers):
                self._block(node.body, place)
            case ast.With(items) | ast.AsyncWith(items):
                self._expressions([it.context_expr for it in items], place)
                if all(self._cannot_swallow(it.context_expr) for it in items):
                    self._block(node.body, place)
            case ast.AnnAssign(_, annotation, value):
                self._expressions([value], place)
                if self._is_evaluated(node, place):
                    self._annotations([annotation], place, is_resolved=False)
            case ast.Assign() | ast.AugAssign() | ast.Expr() | ast.Return():
                self._expressions([node.value, *getattr(node, "targets", ())], place)
        if self._may_not_go_on(node):
            raise _Stop
        return None

    def _is_evaluated(self, node: ast.AnnAssign, place: _Place) -> bool:
        """A function does not evaluate the annotations of its variables."""
        module = parse(place.file).module
        top = module.body if module else []
        return node in top or any(isinstance(it, ast.ClassDef) and node in it.body for it in top)

    def _cannot_swallow(self, manager: ast.expr) -> bool:
        callee = self.operands.get(manager)
        return isinstance(callee, External) and bool(
            re.match(r"mcp\.|builtins\.open$|pathlib\.", callee.name)
        )

    def _may_not_go_on(self, node: ast.stmt) -> bool:
        """A guard that raises or exits does not count: a server that serves got past it."""
        if isinstance(node, ast.Raise) or called_name(getattr(node, "value", node)) in _EXITS:
            return True
        return any(isinstance(it, ast.Return | ast.Yield) or self._may_block(it) for it in _turns(node))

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
        for alias in node.names:
            self._note(self.uses.imported(node, alias, file))
            if isinstance(node, ast.Import):
                self._load_place(self.layout.resolve(alias.name, file.name))
            elif place := self.layout.resolve(node.module or "", file.name, node.level):
                self._load_place(place)
                is_member = place.file and alias.name in place.file.derived(module_names)
                if place.folder is not None and (not is_member or place.file is file):
                    self._load_place(self.layout.child(place.folder, alias.name))

    def _definition(self, node: ast.FunctionDef | ast.AsyncFunctionDef, place: _Place) -> None:
        given = node.args
        self._expressions([*node.decorator_list, *given.defaults, *given.kw_defaults], place)
        innermost = [getattr(it, "func", it) for it in node.decorator_list[-1:]]
        is_tool = any(getattr(it, "attr", "") == "tool" for it in innermost)
        named = (*given.posonlyargs, *given.args, *given.kwonlyargs)
        self._annotations([it.annotation for it in named], place, is_resolved=is_tool)
        self._annotations([node.returns], place, is_resolved=False)
        module = self.uses.interpreter.modules.get(self.layout.place_of(place.file))
        for it in node.decorator_list if module and place.local is None else ():
            if module and isinstance(it, ast.Name) and place.file.derived(module_names)[it.id] == 1:
                self.follow(module.values.get(it.id), is_awaited=False)
        if innermost:
            self._note(self.uses.handler(node, place.file))

    def _annotations(self, nodes: list[ast.expr | None], place: _Place, *, is_resolved: bool) -> None:
        """`is_resolved`: the SDK evaluates them even if Python does not."""
        if is_resolved or not (self.annotations_are_lazy or place.file.derived(_postpones_annotations)):
            self._note_modules(nodes, place)
            # From Python 3.14 on, they may name what is defined further down.
            later = place.file.derived(_top_level_names)
            self._expressions(nodes, _Place(place.file, later | place.local if place.local else later))

    def _note_modules(self, annotations: list[ast.expr | None], place: _Place) -> None:
        """The interpreter reads only the annotations that a listing needs."""
        for node in (it for each in annotations if each for it in _attributes(each)):
            module = self.uses.interpreter.modules.get(self.layout.place_of(place.file))
            name = getattr(node.value, "id", "")
            is_global = name not in (place.local or ()) and place.file.derived(module_names)[name] == 1
            if module and is_global:
                self.operands.setdefault(node, module.values.get(name))

    def _expressions(
        self, nodes: Iterable[ast.AST | None], place: _Place, *, is_awaited: bool = False
    ) -> None:
        for root in filter(None, nodes):
            for node, is_in_await in _uses(root):
                if isinstance(node, ast.Name):
                    self._name(node, place)
                elif isinstance(node, ast.Call):
                    self._call(node, place, is_awaited if node is root else is_in_await)
                else:
                    self._note(self.uses.attribute(node, place.file))

    def _call(self, node: ast.Call, place: _Place, is_awaited: bool) -> None:
        callee = self.operands.get(node)
        is_runner = isinstance(callee, External) and callee.name in _RUNNERS
        self._expressions([node.func, *node.keywords], place)
        self._expressions(node.args, place, is_awaited=is_runner)
        self._note(self.uses.call(node, place.file))
        self.follow(callee, is_awaited=is_awaited)
        if is_runner and node.args and isinstance(node.args[0], ast.Name) and place.local is None:
            self.follow(self.uses.interpreter.module_of(place.file).values.get(node.args[0].id))

    def _name(self, node: ast.Name, place: _Place) -> None:
        name, file = node.id, place.file
        known = self._bound[file] if file in self._bound else file.derived(module_names)
        if name in known or name in (place.local or ()) or name in _ALWAYS_BOUND or _IMPLICIT.fullmatch(name):
            return
        if not (is_open(file) or self.uses.is_ever_set(name) or name in file.derived(type_parameters)):
            meant = similar(name, [*known, *(place.local or ()), *_ALWAYS_BOUND])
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


def _locals(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> Iterator[str]:
    body = node.body if isinstance(node.body, list) else [node.body]
    return bound_by([node.args, *body, *getattr(node, "type_params", ())])


@per_node
def _binds_last(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return ast.NamedExpr not in map(type, nodes_of(node))
    return isinstance(node, (*FUNCTIONS, ast.ClassDef))


@per_node
def _decorator_name(node: ast.expr) -> str:
    return ast.unparse(getattr(node, "func", node)).rpartition(".")[2]


@per_node
def _turns(node: ast.stmt) -> list[ast.AST]:
    """Where it may leave its block, or never end."""
    return [it for it in nodes_of(node) if type(it) in _TURNS]


@per_node
def _turns_within(node: ast.FunctionDef | ast.AsyncFunctionDef) -> list[ast.AST]:
    return [it for it in body_nodes(node) if type(it) in _TURNS]


@per_node
def _attributes(node: ast.expr) -> list[ast.Attribute]:
    return [it for it in nodes_of(node) if isinstance(it, ast.Attribute)]


def _top_level_names(file: SourceFile) -> frozenset[str]:
    return frozenset(file.derived(module_names))


def _lets_errors_through(handler: ast.ExceptHandler) -> bool:
    return handler.type is not None and ast.unparse(handler.type).rpartition(".")[2] in _HARMLESS_HANDLERS


@per_node
def _uses(root: ast.AST) -> list[tuple[ast.Name | ast.Attribute | ast.Call, bool]]:
    """What it surely reads and calls, in order, each with whether it is awaited. Calls are not entered."""
    found: list[tuple[ast.Name | ast.Attribute | ast.Call, bool]] = []

    def visit(node: ast.AST, is_awaited: bool) -> None:
        if isinstance(node, ast.Call):
            found.append((node, is_awaited))
        elif not isinstance(node, ast.Constant):
            for part in () if isinstance(node, ast.Name) else _surely_evaluated(node):
                visit(part, isinstance(node, ast.Await))
            if isinstance(node, _READS) and isinstance(node.ctx, ast.Load):
                found.append((node, False))

    visit(root, False)
    return found


def _surely_evaluated(node: ast.AST) -> Iterable[ast.AST]:
    match node:
        case ast.BoolOp(_, values):
            return values[:1]
        case ast.IfExp(test):
            return [test]
        case ast.Compare(left, _, [first, *_]):
            return [left, first]
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            return [node.generators[0].iter]
        case ast.Lambda():
            return []
    return children(node)


def _postpones_annotations(file: SourceFile) -> bool:
    module = parse(file).module
    futures = (it for it in (module.body if module else ()) if getattr(it, "module", "") == "__future__")
    return "annotations" in bound_by(futures)
