"""One pass over a body, in order: where each value comes from, and what its conditions look at."""

import ast
import re
from collections.abc import Sequence
from string import Formatter
from typing import Protocol

from conformance.languages.python.syntax.parsing import span_of
from conformance.model.code import Check, Store
from conformance.model.composing import as_path, either, elements_of, excerpt, items, joined, part_of, text_of
from conformance.model.origins import (
    UNTRACED,
    Constant,
    Field,
    Items,
    Origin,
    Result,
    inside,
)
from conformance.source.files import SourceFile

Variables = dict[str, Origin]

_CONVERSION = re.compile(r"%(?:\((\w+)\))?[-#0 +]*\d*(?:\.\d+)?([a-zA-Z%])")
_ADDS = ("append", "add", "insert", "extend", "update")


class Surroundings(Protocol):
    """What a body cannot tell of the variables that outlive it."""

    def text_of(self, node: ast.expr) -> Origin | None:
        """What start-up left there, if that is a known text."""

    def key_of(self, node: ast.Name | ast.Attribute) -> str: ...


class Trace:
    def __init__(self, file: SourceFile, node: ast.AST, given: Variables, around: Surroundings) -> None:
        self.origins: dict[ast.AST, Origin] = {}  # of the arguments and receivers of calls
        self.conditional: set[ast.AST] = set()  # the calls in a branch
        self.checks: list[Check] = []
        self.stores: list[Store] = []
        self.variables = dict(given)
        self._file = file
        self._around = around
        self._results: list[Origin] = []
        self._outer: set[str] = set()
        self._branches = 0
        body = getattr(node, "body", [])
        if isinstance(body, ast.expr):
            self._results.append(self._of(body))
        else:
            self._run(body)
        self.result = either(self._results)

    def _run(self, body: Sequence[ast.stmt]) -> None:
        for node in body:
            match node:
                case ast.Expr(value):
                    self._of(value)
                case ast.Assign(targets, value):
                    origin = self._of(value)
                    for target in targets:
                        self._assign(target, origin)
                case ast.AnnAssign(target, _, ast.expr() as value):
                    self._assign(target, self._of(value))
                case ast.AugAssign(target, operator, value):
                    self._assign(target, self._operation(self._of(target), operator, self._of(value)))
                case ast.Return(ast.expr() as value):
                    self._results.append(self._of(value))
                case ast.If(test, then, otherwise) | ast.While(test, then, otherwise):
                    self._test(test)
                    self._fork(then, otherwise)
                case ast.For() | ast.AsyncFor():
                    self._assign(node.target, part_of(self._of(node.iter)))
                    self._fork(node.body, node.orelse, conditional=False)
                case ast.With(managers, block) | ast.AsyncWith(managers, block):
                    for item in managers:
                        self._assign(item.optional_vars, self._of(item.context_expr))
                    self._run(block)
                case ast.Try() | ast.TryStar():
                    self._run(node.body)
                    self._fork(node.orelse, *(each.body for each in node.handlers))
                    self._run(node.finalbody)
                case ast.Match(subject, cases):
                    self.checks.append(Check("equals", self._of(subject), span_of(self._file, subject)))
                    self._fork([], *(each.body for each in cases))
                case ast.Assert(test):
                    self._test(test)
                case ast.Global(names) | ast.Nonlocal(names):
                    self._outer.update(names)
                case ast.Raise(ast.expr() as value):
                    self._of(value)

    def _fork(self, *blocks: Sequence[ast.stmt], conditional: bool = True) -> None:
        before, after = self.variables, []
        self._branches += conditional
        for block in blocks:
            self.variables = dict(before) if block else before
            self._run(block)
            if not (block and isinstance(block[-1], ast.Return | ast.Raise)):
                after.append(self.variables)
        self._branches -= conditional
        self.variables = after[0] if after else before
        for other in after[1:]:
            changed = {name: it for name, it in other.items() if self.variables.get(name) is not it}
            self.variables = self.variables | {
                name: (either((self.variables[name], it))) if name in self.variables else it
                for name, it in changed.items()
            }

    def _assign(self, target: ast.expr | None, origin: Origin) -> None:
        match target:
            case ast.Name(name) if name not in self._outer:
                self.variables[name] = origin
            case ast.Name() | ast.Attribute():
                if key := self._around.key_of(target):
                    self.stores.append(Store(key, origin))
            case ast.Subscript(whole):
                self._add(whole, [origin])
            case ast.Tuple(parts) | ast.List(parts):
                is_paired = isinstance(origin, Items) and len(origin.items) == len(parts)
                for rank, part in enumerate(parts):
                    self._assign(part, inside(origin)[rank] if is_paired else part_of(origin))

    def _add(self, collection: ast.expr, added: Sequence[Origin]) -> None:
        if isinstance(collection, ast.Name) and (held := self.variables.get(collection.id)):
            self._assign(collection, items((*elements_of(held), *added)))

    def _test(self, node: ast.expr) -> None:
        match node:
            case ast.BoolOp(_, operands):
                for operand in operands:
                    self._test(operand)
            case ast.UnaryOp(ast.Not(), operand):
                self._test(operand)
            case ast.Compare(left, [ast.In() | ast.NotIn()], [right]):
                place = span_of(self._file, node)
                self.checks += (
                    Check("among", self._of(left), place),
                    Check("contains", self._of(right), place),
                )
            case ast.Compare(left, [operator, *_], others):
                place = span_of(self._file, node)
                for origin in map(self._of, (left, *others)):
                    if not isinstance(origin, Constant):
                        equals = isinstance(operator, ast.Eq | ast.NotEq)
                        self.checks.append(Check("equals" if equals else "truth", origin, place))
            case _:
                self.checks.append(Check("truth", self._of(node), span_of(self._file, node)))

    def _of(self, node: ast.expr) -> Origin:
        match node:
            case ast.Name(name):
                return self.variables.get(name) or self._outside(node, None)
            case ast.Constant(value):
                return Constant(str.__str__(value)) if isinstance(value, str) else _scalar(value)
            case ast.Call():
                return self._call(node)
            case ast.Attribute(whole):
                return self._outside(node, self._of(whole))
            case ast.Subscript(whole, index):
                origin, key = self._of(whole), self._of(index)
                if isinstance(index, ast.Slice):
                    return excerpt(origin)
                return (isinstance(origin, Field) and self._around.text_of(node)) or part_of(
                    origin, text_of(key) or ""
                )
            case ast.JoinedStr(parts):
                return joined(map(self._of, parts))
            case ast.FormattedValue(value) | ast.Await(value) | ast.Starred(value):
                return self._of(value)
            case ast.BinOp(left, operator, right):
                return self._operation(self._of(left), operator, self._of(right))
            case ast.BoolOp(_, operands):
                return either([self._of(each) for each in operands])
            case ast.IfExp(test, then, otherwise):
                self._test(test)
                return either([self._of(then), self._of(otherwise)])
            case ast.List(held) | ast.Tuple(held) | ast.Set(held):
                return items(map(self._of, held))
            case ast.Dict(keys, held):
                names = [text for key in keys if key and (text := text_of(self._of(key))) is not None]
                return items(map(self._of, held), tuple(names) if len(names) == len(keys) else ())
            case ast.NamedExpr(target, value):
                self._assign(target, origin := self._of(value))
                return origin
            case ast.Yield(ast.expr() as value):
                self._results.append(self._of(value))
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp() | ast.Lambda():
                return self._in_own_scope(node)
            case _:
                for child in ast.iter_child_nodes(node):
                    if isinstance(child, ast.expr):
                        self._of(child)
        return UNTRACED

    def _outside(self, node: ast.Name | ast.Attribute, whole: Origin | None) -> Origin:
        name = node.id if isinstance(node, ast.Name) else node.attr
        return self._around.text_of(node) or part_of(whole, name, self._around.key_of(node))

    def _in_own_scope(
        self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp | ast.Lambda
    ) -> Origin:
        before, self.variables = self.variables, dict(self.variables)
        if isinstance(node, ast.Lambda):
            self.variables |= {each.arg: UNTRACED for each in node.args.args}
            origin = self._of(node.body)
        else:
            for loop in node.generators:
                self._assign(loop.target, part_of(self._of(loop.iter)))
                for test in loop.ifs:
                    self._test(test)
            origin = items([self._of(node.value if isinstance(node, ast.DictComp) else node.elt)])
        self.variables = before
        return origin

    def _call(self, node: ast.Call) -> Origin:
        if self._branches:
            self.conditional.add(node)
        given = [*node.args, *(each.value for each in node.keywords)]
        self.origins.update([(each, self._of(each)) for each in given])
        for packed in (each.value for each in node.keywords if each.arg == "args"):  # for a thread's target
            self.origins.update(zip(getattr(packed, "elts", ()), inside(self.origins[packed]), strict=False))
        if isinstance(node.func, ast.Attribute):
            receiver = self.origins[node.func.value] = self._of(node.func.value)
            method, first = node.func.attr, self.origins[given[0]] if given else UNTRACED
            if (text := text_of(receiver)) is not None:
                if method == "join":
                    parts = [it for each in elements_of(first) for it in (each, receiver)]
                    return joined(parts[:-1] if parts[2:] else parts)
                if method == "format":
                    named = {each.arg or "": self.origins[each.value] for each in node.keywords}
                    return _formatted(text, [self.origins[it] for it in node.args], named)
            elif method in _ADDS and node.args:
                last = self.origins[node.args[-1]]
                self._add(node.func.value, elements_of(last) if method in ("extend", "update") else (last,))
            elif method in ("get", "pop") and (key := text_of(first)):
                return either([part_of(receiver, key), Result(span_of(self._file, node))])
        elif not isinstance(node.func, ast.Name):
            self._of(node.func)
        return Result(span_of(self._file, node))

    @staticmethod
    def _operation(left: Origin, operator: ast.operator, right: Origin) -> Origin:
        if isinstance(operator, ast.Add):
            if isinstance(left, Items) or isinstance(right, Items):
                return items((*elements_of(left), *elements_of(right)))
            return joined((left, right))
        if isinstance(operator, ast.Div):
            return as_path(left, right)
        if isinstance(operator, ast.Mod) and (pattern := text_of(left)) is not None:
            return _interpolated(pattern, right)
        return UNTRACED


def _scalar(value: object) -> Origin:
    return Constant(value) if value is None or isinstance(value, bool | int | float) else UNTRACED


def _formatted(pattern: str, positional: list[Origin], named: dict[str, Origin]) -> Origin:
    following = iter(positional)
    named = named | {str(rank): each for rank, each in enumerate(positional)}
    parts: list[Origin] = []
    try:
        for text, name, _, _ in Formatter().parse(pattern):
            parts += [Constant(text)] if text else []
            if name is not None:
                parts.append(named.get(name, UNTRACED) if name else next(following, UNTRACED))
    except ValueError:  # it raises when it runs
        return UNTRACED
    return joined(parts)


def _interpolated(pattern: str, values: Origin) -> Origin:
    following = iter(values.items if isinstance(values, Items) else (values,))
    parts: list[Origin] = []
    done = 0
    for match in _CONVERSION.finditer(pattern):
        value = (
            Constant("%")
            if match[2] == "%"
            else part_of(values, match[1])
            if match[1]
            else next(following, None)
        )
        parts += [
            Constant(pattern[done : match.start()]),
            value if value and match[2] in "sra%" else UNTRACED,
        ]
        done = match.end()
    return joined((*parts, Constant(pattern[done:])))
