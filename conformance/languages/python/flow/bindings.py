"""One walk over a body: what it binds, and what it calls or reads."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from conformance.languages.python.interpreter.values import Bound, Function, Value
from conformance.languages.python.syntax.parsing import is_main_guard
from conformance.languages.python.syntax.walking import children, walk
from conformance.model.composing import items, merged, part_of, with_entry
from conformance.model.origins import Origin

Import = tuple[ast.Import | ast.ImportFrom, ast.alias]
_NOTHING = items(())
_FILLS = ("append", "extend", "insert", "add", "update", "setdefault")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
# The nodes that bind or give something.
_NOTED = frozenset(
    [
        *(ast.Assign, ast.AnnAssign, ast.NamedExpr, ast.withitem, ast.For, ast.AsyncFor, ast.comprehension),
        *(ast.Return, ast.Yield, ast.Import, ast.ImportFrom, ast.Global, ast.Nonlocal, ast.Lambda),
        *(ast.ExceptHandler, ast.MatchAs, ast.arg, *_DEFINITIONS),
    ]
)


class Entered(ast.Await):
    """What `with value as ...` gives."""


class Given(Struct, frozen=True):
    """The arguments of a call, as they are written."""

    positional: Sequence[ast.expr] = ()
    keywords: Sequence[ast.keyword] = ()

    @property
    def is_spread(self) -> bool:
        return any(isinstance(it, ast.Starred) for it in self.positional) or not all(
            it.arg for it in self.keywords
        )

    @classmethod
    def of(cls, call: ast.Call) -> "Given":
        return cls(call.args, call.keywords)

    @classmethod
    def handed_with(cls, function: ast.expr, call: ast.Call) -> "Given":
        """What a thread, an executor or a partial will give the function that the call hands it."""
        named = {it.arg: it.value for it in call.keywords}
        if isinstance(packed := named.get("args"), ast.Tuple | ast.List):
            return cls(packed.elts)
        if function not in call.args:
            return cls()
        return cls(call.args[call.args.index(function) + 1 :], call.keywords)


def bound(function: Function, target: Value, given: Given) -> Iterator[tuple[str, ast.expr]]:
    """Each argument with the parameter that takes it. Past a `*`, positions are not known."""
    taken = function.node.args
    names = [it.arg for it in (*taken.posonlyargs, *taken.args)]
    free = names[len(target.leading) if isinstance(target, Bound) else 0 :]
    for name, node in zip(free, given.positional, strict=False):
        if isinstance(node, ast.Starred):
            break
        yield name, node
    if given.keywords:
        names += (it.arg for it in taken.kwonlyargs)
        yield from ((it.arg, it.value) for it in given.keywords if it.arg and it.arg in names)


def passed_to(
    function: Function, target: Value, given: Given, origin: Callable[[ast.expr], Origin]
) -> dict[str, Origin]:
    """What each parameter is given, with what `*` and `**` gather and spread."""
    taken = function.node.args
    placed = dict(bound(function, target, given))
    found = {name: origin(node) for name, node in placed.items()}
    if taken.vararg and (extra := [it for it in given.positional if it not in placed.values()]):
        found[taken.vararg.arg] = items(
            part_of(origin(it)) if isinstance(it, ast.Starred) else origin(it) for it in extra
        )
    gathered = _NOTHING
    for keyword in (it for it in given.keywords if it.arg not in placed):
        value = origin(keyword.value)
        if keyword.arg:
            gathered = with_entry(gathered, keyword.arg, value)
            continue
        gathered = merged(gathered, value) if gathered != _NOTHING else value
        named = (*taken.args[len(target.leading) if isinstance(target, Bound) else 0 :], *taken.kwonlyargs)
        found = {it.arg: part_of(value, it.arg) for it in named} | found
    return found | ({taken.kwarg.arg: gathered} if taken.kwarg and gathered != _NOTHING else {})


class Body:
    """The code of one function, class or module, without the bodies of those defined in it."""

    def __init__(self, node: ast.AST) -> None:
        self.values: dict[str, list[ast.AST]] = defaultdict(list)  # expressions, definitions, `for` clauses
        self.annotations: dict[str, ast.expr] = {}
        self.imports: dict[str, Import] = {}
        self.outer: set[str] = set()  # declared global or nonlocal
        self.parameters: set[str] = set()
        self.changed: set[str] = set()  # their objects are filled in place
        self.assigned_attributes: list[ast.Attribute] = []
        self.managers: list[ast.expr] = []  # of its `with` statements
        self.results: list[ast.expr] = []  # returned or yielded
        self.uses: list[ast.Call | ast.Name | ast.Attribute] = []  # each chain of attributes counts once
        self.definitions: list[ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef] = []
        self.handed_over: dict[ast.expr, ast.Call] = {}  # each argument, with its call
        self.reflects = False  # it looks attributes up by a name that may be a parameter
        self._recording = True
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            self._bind_parameters(node.args)
        body = getattr(node, "body", [])
        if isinstance(body, ast.expr):
            self.results.append(body)
        for statement in body if isinstance(body, list) else [body]:
            if isinstance(statement, ast.If) and is_main_guard(statement):
                self._walk_script(statement)
            else:
                self._walk(statement)
        self.bound = {*self.values, *self.imports, *self.annotations} - self.outer
        self.local = self.values.keys() - self.outer - self.imports.keys()

    def _walk_script(self, guard: ast.If) -> None:
        """What a module does as a script is no part of loading it, unless it sets what its functions read."""
        bodies = [Body(it) for it in self.definitions if any(map(_written_names, guard.body))]
        read = {
            name
            for body in bodies
            for use in body.uses
            if (name := _root_name(use)) and name not in body.bound
        }
        for statement in guard.body:
            self._recording = not read.isdisjoint(_written_names(statement))
            self._walk(statement)
        self._recording = True
        for statement in guard.orelse:
            self._walk(statement)

    def _bind_parameters(self, given: ast.arguments) -> None:
        for parameter in (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg):
            if parameter:
                self.values[parameter.arg] = []
                self.parameters.add(parameter.arg)
                if parameter.annotation:
                    self.annotations[parameter.arg] = parameter.annotation
        defaulted = [*given.posonlyargs, *given.args][::-1]
        for parameter, default in (
            *zip(defaulted, given.defaults[::-1], strict=False),
            *zip(given.kwonlyargs, given.kw_defaults, strict=True),
        ):
            if default:
                self.values[parameter.arg].append(default)

    def _bind(self, target: ast.expr | None, value: ast.AST | None) -> None:
        if name := _target_name(target):
            self.values[name] += [value] if value else []
        elif isinstance(target, ast.Tuple | ast.List):
            is_whole = not any(isinstance(it, ast.Starred) for it in target.elts)
            for position, part in enumerate(target.elts):
                picked = ast.Subscript(value, ast.Constant(position)) if isinstance(value, ast.expr) else None
                self._bind(part, picked if is_whole else None)
        elif target and (name := _changed_name(target)):
            self.changed.add(name)

    def _bind_loop(self, loop: ast.For | ast.AsyncFor | ast.comprehension) -> None:
        match loop.target, loop.iter:
            case (
                ast.Tuple([key, item]),
                ast.Call(ast.Attribute(source, "items")) | ast.Call(ast.Name("enumerate"), [source, *_]),
            ):
                self._bind(key, None)
                self._bind(item, ast.comprehension(item, source, [], 0))
            case _:
                self._bind(loop.target, loop)

    def _walk(self, root: ast.AST) -> None:
        pending = [root]
        while pending:
            node = pending.pop()
            if type(node) is ast.Name:
                if self._recording and type(node.ctx) is not ast.Store:
                    self.uses.append(node)
            elif type(node) is not ast.Constant:
                pending += self._inside(node)[::-1]

    def _inside(self, node: ast.AST) -> Sequence[ast.AST]:
        """Notes it, and gives what is still to be walked."""
        if type(node) is ast.Call:
            return self._inside_call(node)
        if type(node) is ast.Attribute:
            if type(node.ctx) is ast.Store:
                self.assigned_attributes.append(node)
            elif self._recording:
                self.uses.append(node)
            return () if type(head := _head(node)) is ast.Name else (head,)
        if type(node) not in _NOTED:
            return children(node)
        if isinstance(node, _DEFINITIONS):
            self.values[node.name].append(node)
            self.definitions.append(node)
            given = getattr(node, "args", None)
            defaults = [*given.defaults, *filter(None, given.kw_defaults)] if given else []
            return [*node.decorator_list, *defaults]
        self._note(node)
        inside = children(node)
        if skipped := getattr(node, "annotation", None):
            inside.remove(skipped)
        return inside

    def _inside_call(self, call: ast.Call) -> Sequence[ast.AST]:
        if self._recording:
            self.uses.append(call)
        given = call.args + [it.value for it in call.keywords] if call.keywords else call.args
        for argument in given:
            self.handed_over[argument] = call
        if type(call.func) is ast.Name:
            self.reflects |= call.func.id == "getattr"
            return given
        if name := _changed_name(call):
            self.changed.add(name)
        return given if type(head := _head(call)) is ast.Name else [head, *given]

    def _note(self, node: ast.AST) -> None:
        if isinstance(node, ast.Assign):
            for target in node.targets:
                self._bind(target, node.value)
        elif isinstance(node, ast.AnnAssign):
            self._bind(node.target, node.value)
            if name := _target_name(node.target):
                self.annotations[name] = node.annotation
        elif isinstance(node, ast.NamedExpr):
            self._bind(node.target, node.value)
        elif isinstance(node, ast.withitem):
            self._bind(node.optional_vars, Entered(node.context_expr))
            self.managers += [node.context_expr] if self._recording else []
        elif isinstance(node, ast.For | ast.AsyncFor | ast.comprehension):
            self._bind_loop(node)
        elif isinstance(node, ast.Return | ast.Yield) and node.value:
            self.results.append(node.value)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            self.imports |= {it.asname or it.name.partition(".")[0]: (node, it) for it in node.names}
        elif isinstance(node, ast.Global | ast.Nonlocal):
            self.outer.update(node.names)
        elif isinstance(node, ast.Lambda):
            for parameter in node.args.args:
                self.values.setdefault(parameter.arg, [])
        elif isinstance(node, ast.ExceptHandler | ast.MatchAs) and node.name:
            self.values.setdefault(node.name, [])


def _target_name(target: ast.expr | None) -> str | None:
    """A plain name, or `self.name`."""
    if (
        isinstance(target, ast.Attribute)
        and isinstance(target.value, ast.Name)
        and target.value.id in ("self", "cls")
    ):
        return f"self.{target.attr}"
    return target.id if isinstance(target, ast.Name) else None


def _changed_name(node: ast.expr) -> str | None:
    """`rows` for `rows.update(...)`, and for the targets `rows[key]` and `rows.field`."""
    if isinstance(node, ast.Call):
        if not (isinstance(node.func, ast.Attribute) and node.func.attr in _FILLS):
            return None
        node = node.func
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
        if name := _target_name(node):
            return name
    return None


def _written_names(statement: ast.stmt) -> list[str]:
    changes = (
        it
        for it in walk(statement)
        if isinstance(it, ast.expr)
        if isinstance(it, ast.Call) or isinstance(getattr(it, "ctx", None), ast.Store)
    )
    return [name for it in changes if (name := _target_name(it) or _changed_name(it))]


def _head(node: ast.expr) -> ast.expr:
    """What a chain of attributes, called or not, starts from."""
    head = node.func if isinstance(node, ast.Call) else node
    while isinstance(head, ast.Attribute):
        head = head.value
    return head


def _root_name(use: ast.expr) -> str:
    return getattr(_head(use), "id", "")
