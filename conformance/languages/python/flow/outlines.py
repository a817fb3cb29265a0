"""The outline of a function: its branches, what it hands over, and what it returns."""

import ast
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from conformance.languages.python.flow.environments import Env
from conformance.languages.python.flow.implicit import CONSTRUCTORS
from conformance.languages.python.flow.inference import Inference
from conformance.languages.python.flow.recovery import recovering, refusing
from conformance.languages.python.flow.returns import own_nodes, returns_of
from conformance.languages.python.flow.variables import Variables
from conformance.languages.python.syntax.parsing import span_of
from conformance.languages.python.syntax.walking import walk
from conformance.model.origins import Constant, Origin
from conformance.model.outlines import Branch, Outline, Scalar, Test
from conformance.model.regexes import regex
from conformance.model.spans import Span
from conformance.source.files import SourceFile

_RUNS_ONCE = regex(r"(?:lru_)?cache|cached_property")
_RUNS_IN_TURN = regex(r"staticmethod|classmethod|override|contextmanager|\w*(?:cache|retry)\w*")
_EXISTS = ("exists", "is_file", "isfile", "is_dir", "isdir")
_BRANCHING = frozenset(
    [*ast.stmt.__subclasses__(), ast.IfExp, ast.BoolOp, ast.ExceptHandler, ast.match_case]
) - {ast.Expr, ast.Assign, ast.Return}
_LEAVES = (ast.Return, ast.Raise, ast.Continue, ast.Break)
_Texts = dict[ast.expr, Origin | None]


def _written(_: SourceFile) -> dict[ast.AST, tuple[Outline, _Texts]]:
    return {}


class OutlineWriter:
    def __init__(self, inference: Inference, env: Env) -> None:
        self._env = env
        self._file = env.scope.module.file
        self._variables = Variables(inference, env)
        self._texts: _Texts = {}

    def outline(self) -> Outline:
        """The variants of a function share one, unless start-up left them different texts to compare with."""
        node, written = self._env.node, self._file.derived(_written)
        if node in written:
            outline, texts = written[node]
            if all(self._variables.text_of(option) == text for option, text in texts.items()):
                return replace(outline, is_wrapper=self._is_wrapper())
        written[node] = self._outline(), self._texts
        return written[node][0]

    def _is_wrapper(self) -> bool:
        node, parent = self._env.node, self._env.parent
        return isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and (
            "wraps" in map(_last_name, node.decorator_list)
            or bool(node.args.vararg and parent and parent.scope.function)
        )

    def _text_of(self, option: ast.expr) -> Origin | None:
        self._texts[option] = self._variables.text_of(option)
        return self._texts[option]

    def _outline(self) -> Outline:
        body = getattr(self._env.node, "body", None)
        nodes = own_nodes(body) if isinstance(body, list) else []
        return replace(
            self._of_function(nodes),
            recovering=tuple(map(self._place, recovering(nodes))),
            refusing=tuple(map(self._place, refusing(nodes))),
        )

    def _of_function(self, nodes: list[ast.AST]) -> Outline:
        node = self._env.node
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            return Outline(is_set_up=not isinstance(node, ast.Lambda))
        decorators = [_last_name(each) for each in node.decorator_list]
        is_lazy = not decorators and any(isinstance(it, ast.Yield) for it in nodes)
        in_turn = not is_lazy and all(map(_RUNS_IN_TURN.fullmatch, decorators))
        is_async = isinstance(node, ast.AsyncFunctionDef)
        return Outline(
            runs="on-event-loop" if is_async else "in-turn" if in_turn else "elsewhere",
            is_set_up=node.name in CONSTRUCTORS
            or any(map(_RUNS_ONCE.fullmatch, decorators))
            or _keeps_its_result(nodes),
            is_wrapper=self._is_wrapper(),
            raises=any(isinstance(it, ast.Raise) for it in nodes),
            defaults=dict(_defaults(node.args)),
            branches=tuple(
                it for each in (node, *nodes) if type(each) in _BRANCHING for it in self._branches(each)
            ),
            mentions=frozenset(self._place(it) for it in self._env.body.uses if not _is_plain_call(it)),
            deferred=tuple(self._place(it) for it in nodes if isinstance(it, ast.Lambda)),
            names={self._place(it).end: _names(it) for it in nodes if isinstance(it, ast.Call)},
            returns=returns_of(self._file, nodes, self._untouched_parameter()),
        )

    def _untouched_parameter(self) -> str | None:
        """The first, if the function neither assigns nor changes it."""
        body, first = self._env.body, next(iter(self._variables.in_order()), None)
        return None if first is None or first in body.changed or body.values[first] else first

    def _place(self, node: ast.expr | ast.stmt) -> Span:
        return span_of(self._file, node)

    def _branch(self, block: Sequence[ast.stmt | ast.expr], tests: Iterator[Test]) -> Iterator[Branch]:
        if block and (needed := tuple(tests)):
            first, last = self._place(block[0]), self._place(block[-1])
            yield Branch(replace(first, end_line=last.end_line, end_column=last.end_column), needed)

    def _branches(self, node: ast.AST) -> Iterator[Branch]:
        match node:
            case ast.If(test, then, otherwise):
                yield from self._branch(then, self._tests(test, holds=True))
                yield from self._branch(otherwise, self._tests(test, holds=False))
            case ast.IfExp(test, value, other):
                yield from self._branch([value], self._tests(test, holds=True))
                yield from self._branch([other], self._tests(test, holds=False))
            case ast.BoolOp(operator, [first, *rest]):
                yield from self._branch(rest, self._tests(first, holds=isinstance(operator, ast.And)))
            case ast.Match(subject, cases):
                for case in cases:
                    options = (
                        case.pattern.patterns if isinstance(case.pattern, ast.MatchOr) else [case.pattern]
                    )
                    values = [it.value if isinstance(it, ast.MatchValue) else subject for it in options]
                    test = ast.Compare(subject, [ast.In()], [ast.Tuple(values)])
                    yield from self._branch(case.body, self._tests(test, holds=True))
            case ast.ExceptHandler(ast.expr() as caught, _, block) if "FileNotFoundError" in ast.unparse(
                caught
            ):
                yield from self._branch(block, iter([Test("missing")]))
        for name in ("body", "orelse", "finalbody"):
            if isinstance(statements := getattr(node, name, None), list):
                for rank, statement in enumerate(statements):
                    if isinstance(statement, ast.If):
                        yield from self._branch(statements[rank + 1 :], self._to_pass(statement))

    def _to_pass(self, statement: ast.stmt) -> Iterator[Test]:
        """What must hold for the code after it to run."""
        while isinstance(statement, ast.If) and isinstance(statement.body[-1], _LEAVES):
            tests = self._tests(statement.test, holds=False)
            # To refuse when something is not ready does not make the rest optional.
            refuses = isinstance(statement.body[-1], ast.Raise)
            yield from (it for it in tests if not (refuses and it.form == "setting"))
            if len(statement.orelse) != 1:
                break
            statement = statement.orelse[0]

    def _tests(self, node: ast.expr, *, holds: bool) -> Iterator[Test]:
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                yield from self._tests(operand, holds=not holds)
                return
            case ast.BoolOp(operator, operands) if isinstance(operator, ast.And) == holds:
                for operand in operands:
                    yield from self._tests(operand, holds=holds)
                return
            case ast.Call() if _last_name(node) in _EXISTS:
                yield from () if holds else [Test("missing")]
                return
        names = dict.fromkeys(it.id for it in walk(node) if isinstance(it, ast.Name))
        local = [it for it in names if it not in ("self", "cls") and it in self._env.body.local]
        if not local:
            yield Test("setting")
        elif isinstance(node, ast.Name):
            yield Test("truth", node.id, holds=holds)
        elif isinstance(node, ast.Compare) and (test := self._comparison(node, holds=holds)):
            yield test
        else:
            yield from (Test("other", it) for it in local)

    def _comparison(self, node: ast.Compare, *, holds: bool) -> Test | None:
        match node:
            case ast.Compare(left, [ast.Eq() | ast.NotEq() | ast.Is() | ast.IsNot()], [right]):
                options = [right]
            case ast.Compare(
                left, [ast.In() | ast.NotIn()], [ast.Tuple(held) | ast.List(held) | ast.Set(held)]
            ):
                options = held
            case _:
                return None
        known = [it if isinstance(it, ast.Constant) else self._text_of(it) for it in options]
        values = [it.value for it in known if isinstance(it, ast.Constant | Constant)]
        scalars = tuple(it for it in values if isinstance(it, Scalar))
        if len(scalars) < len(options):
            return None
        match left:
            case ast.Call(ast.Attribute(left, "upper" | "lower")):
                scalars += tuple(it.swapcase() for it in scalars if isinstance(it, str))
        if not isinstance(left, ast.Name | ast.Attribute):
            return None
        is_negated = isinstance(node.ops[0], ast.NotEq | ast.IsNot | ast.NotIn)
        return Test("among", ast.unparse(left), scalars, holds != is_negated)


def _keeps_its_result(nodes: list[ast.AST]) -> bool:
    """It fills a variable of its module, and gives that back at once when it is already filled."""
    shared = {name for it in nodes if isinstance(it, ast.Global) for name in it.names}
    for node in nodes if shared else ():
        match node:
            case ast.If(ast.Name(name) | ast.Compare(ast.Name(name), [ast.IsNot()])) if name in shared:
                results = (it.value for it in own_nodes(node.body) if isinstance(it, ast.Return))
                if any(isinstance(it, ast.Name) and it.id == name for it in results):
                    return True
    return False


def _last_name(node: ast.expr) -> str:
    named = node.func if isinstance(node, ast.Call) else node
    return str(getattr(named, "attr", None) or getattr(named, "id", ""))


def _names(call: ast.Call) -> tuple[str, ...]:
    parts = [*call.args[:1], *([call.func.value] if isinstance(call.func, ast.Attribute) else ())]
    return tuple(it.id for it in parts if isinstance(it, ast.Name))


def _is_plain_call(use: ast.expr) -> bool:
    """To start a thread is to hand its `run` over."""
    return isinstance(use, ast.Call) and _last_name(use) != "start"


def _defaults(taken: ast.arguments) -> Iterator[tuple[str, Scalar]]:
    by_position = zip([*taken.posonlyargs, *taken.args][::-1], taken.defaults[::-1], strict=False)
    for parameter, default in (*by_position, *zip(taken.kwonlyargs, taken.kw_defaults, strict=True)):
        if isinstance(default, ast.Constant) and isinstance(default.value, Scalar):
            yield parameter.arg, default.value
