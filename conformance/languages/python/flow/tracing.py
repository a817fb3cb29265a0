"""One pass over a body, in order: where each value comes from, and what its conditions look at."""

import ast
from collections.abc import Sequence
from string import Formatter
from typing import Protocol

from conformance.languages.python.syntax.parsing import span_of
from conformance.languages.python.syntax.walking import children
from conformance.model.code import Branch, Check, Lookup, Store
from conformance.model.composing import (
    as_path,
    either,
    elements_of,
    excerpt,
    is_map,
    items,
    joined,
    merged,
    part_of,
    text_of,
    with_entry,
)
from conformance.model.origins import (
    EACH,
    UNTRACED,
    Constant,
    Field,
    Items,
    Origin,
    Result,
    inside,
)
from conformance.model.regexes import regex
from conformance.model.spans import Span
from conformance.source.files import SourceFile

Variables = dict[str, Origin]

_CONVERSION = regex(r"%(?:\((\w+)\))?[-#0 +]*\d*(?:\.\d+)?([a-zA-Z%])")
_ADDS = ("append", "add", "insert", "extend")
_NUMERIC = tuple("dfeg%x")  # how the format of a number ends
_EXITS = (ast.Return, ast.Raise, ast.Continue)
_NOTHING = (Constant(""), Constant(None), Items(()))


class Surroundings(Protocol):
    """What a body cannot tell of the variables that outlive it."""

    def text_of(self, node: ast.expr) -> Origin | None:
        """What start-up left there, if that is a known text."""

    def key_of(self, node: ast.Name | ast.Attribute) -> str: ...


_Question = tuple[str, ast.expr]  # a method of `Surroundings`, with its argument


def _traces(_: SourceFile) -> dict[ast.AST, "Trace"]:
    return {}


def trace_of(file: SourceFile, node: ast.AST, given: Variables, around: Surroundings) -> "Trace":
    """The last one of that body serves again, for a variant or a mutant, if all that it was told holds."""
    traces = file.derived(_traces)
    if node not in traces or not traces[node].holds_for(given, around):
        traces[node] = Trace(file, node, given, around)
    return traces[node]


class Trace:
    def __init__(self, file: SourceFile, node: ast.AST, given: Variables, around: Surroundings) -> None:
        self.origins: dict[ast.AST, Origin] = {}  # of the arguments and receivers of calls
        self.conditional: set[ast.AST] = set()  # the calls in a branch
        self.checks: list[Check] = []
        self.stores: list[Store] = []
        self.lookups: list[Lookup] = []
        self.branches: list[Branch] = []
        self.edits_in_place = self.assumes_start_up = False
        self.variables = dict(given)
        self._file = file
        self._given = given
        self._around = around
        self._answers: dict[_Question, Origin | str | None] = {}
        self._results: list[Origin] = []
        self._outer: set[str] = set()
        self._branches = 0
        self._compared: dict[ast.expr, tuple[Origin, Origin]] = {}  # a value, with the options that it meets
        body = getattr(node, "body", [])
        if isinstance(body, ast.expr):
            self._results.append(self._of(body))
        else:
            self._run(body)
        self.result = either(self._results)
        del self._around  # it holds a whole reading, which this may outlive

    def holds_for(self, given: Variables, around: Surroundings) -> bool:
        return given == self._given and all(
            getattr(around, method)(node) == answer for (method, node), answer in self._answers.items()
        )

    def _key_of(self, node: ast.Name | ast.Attribute) -> str:
        key = self._answers["key_of", node] = self._around.key_of(node)
        return key

    def _run(self, body: Sequence[ast.stmt]) -> None:
        for rank, node in enumerate(body):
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
                    self.edits_in_place = True
                    self._assign(target, self._operation(self._of(target), operator, self._of(value)))
                case ast.Return(ast.expr() as value):
                    self._results.append(self._of(value))
                case ast.If(test, then, otherwise) | ast.While(test, then, otherwise):
                    self._test(test)
                    rest = body[rank + 1 :] if isinstance(then[-1], _EXITS) else ()
                    self._branch(then, test, holds=True)
                    self._branch([*otherwise, *rest], test, holds=False)
                    self._fork(then, otherwise)
                case ast.For() | ast.AsyncFor():
                    self._iterate(node.target, node.iter)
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
                    self._match(subject, cases)
                    self._fork([], *(each.body for each in cases))
                case ast.Assert(test):
                    self._test(test)
                case ast.Delete():
                    self.edits_in_place = True
                case ast.Global(names) | ast.Nonlocal(names):
                    self._outer.update(names)
                case ast.Raise(ast.expr() as value):
                    self._of(value)

    def _iterate(self, target: ast.expr, source: ast.expr) -> None:
        origin = self._of(source)
        match target, source:
            case ast.Tuple([key, value]), ast.Call(ast.Attribute(mapping, "items")):
                self._assign(key, part_of(self.origins[mapping], EACH))
                self._assign(value, part_of(self.origins[mapping]))
            case ast.Tuple([rank, value]), ast.Call(ast.Name("enumerate"), [listed, *_]):
                self._assign(rank, UNTRACED)
                self._assign(value, part_of(self.origins[listed], EACH))
            case _:
                self._assign(target, part_of(origin, EACH))

    def _match(self, subject: ast.expr, cases: list[ast.match_case]) -> None:
        origin = self._of(subject)
        self.checks.append(Check("equals", origin, span_of(self._file, subject)))
        for case in cases:
            patterns = case.pattern.patterns if isinstance(case.pattern, ast.MatchOr) else [case.pattern]
            options = (self._of(it.value) if isinstance(it, ast.MatchValue) else UNTRACED for it in patterns)
            self.branches.append(Branch(self._region(case.body), origin, items(options)))

    def _branch(self, block: Sequence[ast.stmt], test: ast.expr, *, holds: bool) -> None:
        """Notes what must be so for the block to run, given whether the test holds there."""
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                self._branch(block, operand, holds=not holds)
            case ast.BoolOp(operator, operands) if isinstance(operator, ast.And) == holds:
                for operand in operands:
                    self._branch(block, operand, holds=holds)
            case ast.BoolOp(ast.Or(), operands) if all(map(_is_equality, operands)):
                values, options = zip(*(self._compared[it] for it in operands), strict=True)
                if len(set(values)) == 1:
                    listed = items(it for each in options for it in inside(each))
                    self.branches.append(Branch(self._region(block), values[0], listed))
            case ast.Compare(_, [operator]) if block and test in self._compared:
                matches = isinstance(operator, ast.Eq | ast.In) == holds
                self.branches.append(Branch(self._region(block), *self._compared[test], matches))

    def _region(self, block: Sequence[ast.stmt]) -> Span:
        first, last = span_of(self._file, block[0]), span_of(self._file, block[-1])
        return Span(first.path, first.line, first.column, last.end_line, last.end_column)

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
        if isinstance(target, ast.Subscript | ast.Attribute):
            self.edits_in_place |= isinstance(target, ast.Subscript) or not self._key_of(target)
        match target:
            case ast.Name(name) if name not in self._outer:
                self.variables[name] = origin
            case ast.Name() | ast.Attribute():
                if key := self._key_of(target):
                    self.stores.append(Store(key, origin))
            case ast.Subscript(ast.Name(name) as whole, index) if held := self.variables.get(name):
                if isinstance(held, Items) and held.items and not held.keys:
                    self._add(whole, [origin])
                else:
                    self._assign(whole, with_entry(held, text_of(self._of(index)) or "", origin))
            case ast.Tuple(parts) | ast.List(parts):
                is_paired = isinstance(origin, Items) and len(origin.items) == len(parts)
                for rank, part in enumerate(parts):
                    self._assign(part, inside(origin)[rank] if is_paired else part_of(origin, str(rank)))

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
            case ast.Compare():
                self._compare(node)
            case _:
                self.checks.append(Check("truth", self._of(node), span_of(self._file, node)))

    def _compare(self, node: ast.Compare) -> None:
        place, operator = span_of(self._file, node), node.ops[0]
        left, right, *others = map(self._of, (node.left, *node.comparators))
        if isinstance(operator, ast.In | ast.NotIn):
            self._compared[node] = left, right
            is_blank = isinstance(right, Items) and all(it in _NOTHING for it in right.items)
            self.checks += (
                Check("truth" if is_blank else "among", left, place),
                Check("contains", right, place),
            )
            return
        equals = isinstance(operator, ast.Eq | ast.NotEq)
        if equals:
            value, option = (right, left) if isinstance(left, Constant) else (left, right)
            self._compared[node] = value, items([option])
        is_subset = isinstance(node.left, ast.Call) and getattr(node.left.func, "id", "") == "set"
        equals = is_subset or (equals and left not in _NOTHING and right not in _NOTHING)
        for origin in (left, right, *others):
            if not isinstance(origin, Constant):
                self.checks.append(Check("equals" if equals else "truth", origin, place))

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
                if not isinstance(key, Constant):  # a key that is missing raises
                    self.checks.append(Check("among", key, span_of(self._file, node)))
                elif isinstance(key.value, str):
                    self.lookups.append(Lookup(origin, key.value, span_of(self._file, node)))
                return (isinstance(origin, Field) and self._left_by_start_up(node)) or part_of(
                    origin, str(key.value) if isinstance(key, Constant) else ""
                )
            case ast.Compare():
                self._compare(node)
            case ast.UnaryOp(ast.Not(), operand):
                self._test(operand)
            case ast.JoinedStr(parts):
                return joined(map(self._of, parts))
            case ast.FormattedValue(value, _, ast.JoinedStr([ast.Constant(str(form))])) if form.endswith(
                _NUMERIC
            ):
                self._of(value)
            case ast.FormattedValue(value, conversion) if conversion == ord("r"):  # it is quoted
                self._of(value)
            case ast.FormattedValue(value) | ast.Await(value) | ast.Starred(value):
                return self._of(value)
            case ast.BinOp(left, operator, right):
                operands = self._of(left), self._of(right)
                if isinstance(operator, ast.Sub | ast.BitAnd):  # of texts, only sets have these
                    self.checks.append(Check("among", items(operands), span_of(self._file, node)))
                return self._operation(operands[0], operator, operands[1])
            case ast.BoolOp(_, options):
                return either([self._of(each) for each in options])
            case ast.IfExp(test, then, otherwise):
                self._test(test)
                return either([self._of(then), self._of(otherwise)])
            case ast.List(held) | ast.Tuple(held) | ast.Set(held):
                return items(
                    part_of(self._of(it), EACH) if isinstance(it, ast.Starred) else self._of(it)
                    for it in held
                )
            case ast.Dict(keys, held):
                mapping = items(())
                for written, entry in zip(keys, map(self._of, held), strict=True):
                    if written:
                        mapping = with_entry(mapping, text_of(self._of(written)) or "", entry)
                    else:
                        mapping = merged(mapping, entry)
                return mapping
            case ast.NamedExpr(target, value):
                self._assign(target, origin := self._of(value))
                return origin
            case ast.Yield(ast.expr() as value):
                self._results.append(self._of(value))
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp() | ast.Lambda():
                return self._in_own_scope(node)
            case _:
                for child in children(node):
                    if isinstance(child, ast.expr):
                        self._of(child)
        return UNTRACED

    def _outside(self, node: ast.Name | ast.Attribute, whole: Origin | None) -> Origin:
        name = node.id if isinstance(node, ast.Name) else node.attr
        return self._left_by_start_up(node) or part_of(whole, name, self._key_of(node))

    def _left_by_start_up(self, node: ast.expr) -> Origin | None:
        text = self._answers["text_of", node] = self._around.text_of(node)
        self.assumes_start_up |= text is not None
        return text

    def _in_own_scope(
        self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp | ast.Lambda
    ) -> Origin:
        before, self.variables = self.variables, dict(self.variables)
        if isinstance(node, ast.Lambda):
            self.variables |= {each.arg: UNTRACED for each in node.args.args}
            origin = self._of(node.body)
        else:
            for loop in node.generators:
                self._iterate(loop.target, loop.iter)
                for test in loop.ifs:
                    self._test(test)
            if isinstance(node, ast.DictComp):
                origin = items([self._of(node.value)], ("",))
            else:
                origin = items([self._of(node.elt)])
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
                    listed = _iterated(first) if isinstance(first, Items) else (first,)
                    parts = [it for each in listed for it in (each, receiver)]
                    return joined(parts[:-1] if parts[2:] else parts)
                if method == "format":
                    named = {each.arg or "": self.origins[each.value] for each in node.keywords}
                    return _formatted(text, [self.origins[it] for it in node.args], named)
            elif method in _ADDS and node.args:
                last = self.origins[node.args[-1]]
                self._add(node.func.value, _iterated(last) if method == "extend" else (last,))
            elif method == "update" and node.args and getattr(node.func.value, "id", "") in self.variables:
                self._assign(node.func.value, merged(receiver, first))
            elif method == "keys":
                return items([part_of(receiver, EACH)])
            elif method == "values":
                return items([part_of(receiver)])
            elif method in ("get", "pop") and (key := text_of(first)):
                return either([part_of(receiver, key), Result(span_of(self._file, node))])
        elif not isinstance(node.func, ast.Name):
            self._of(node.func)
        elif node.func.id == "dict" and not node.args:
            return items((self.origins[it] for it in given), tuple(it.arg or "" for it in node.keywords))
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


def _is_equality(test: ast.expr) -> bool:
    return isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.Eq)


def _iterated(collection: Origin) -> tuple[Origin, ...]:
    is_list = isinstance(collection, Items) and not is_map(collection)
    return inside(collection) if is_list else (part_of(collection, EACH),)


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
            value if value and match[2] in "s%" else UNTRACED,
        ]
        done = match.end()
    return joined((*parts, Constant(pattern[done:])))
