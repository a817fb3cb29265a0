"""Follows a low-level call handler for one name: the branch that it takes, and the keys that it reads."""

import ast
from collections import Counter
from typing import Literal

from msgspec import Struct

from conformance.languages.python.interpreter.mentions import called_name, nodes_in
from conformance.languages.python.interpreter.values import Value, is_complete, primitive
from conformance.languages.python.listing.flaws.bodies import Body, is_log, without_await
from conformance.languages.python.syntax.parsing import FunctionNode
from conformance.languages.python.syntax.spelling import spelling
from conformance.languages.python.syntax.walking import body_nodes, own_nodes, per_node, walk
from conformance.model.regexes import regex
from conformance.source.files import SourceFile

Role = Literal["request", "params", "name", "arguments"]
_PARTS: dict[tuple[Role | None, str], Role] = {
    ("request", "params"): "params",
    ("params", "name"): "name",
    ("params", "arguments"): "arguments",
}
_REFUSAL = regex(r"(?i)unknown|unsupported|unrecogni|no such|not (?:found|supported|implemented)|inconnu")
_PRIMITIVE = regex(r"(?i)\b(?:tool|prompt|outil)\b")
_MAX_DEPTH = 3
_MAX_STATEMENTS = 3_000


class Frame(Struct):
    body: Body
    roles: dict[str, Role]
    depth: int = 0

    def role(self, node: ast.AST | None) -> Role | None:
        match node:
            case ast.Name(name):
                return self.roles.get(name)
            case ast.Attribute(owner, name):
                return _PARTS.get((self.role(owner), name))
            case ast.BoolOp(ast.Or(), [first, ast.Dict([])]) | ast.Call(ast.Name("dict"), [first], []):
                return "arguments" if self.role(first) == "arguments" else None
        return None


class Read(Struct):
    key: str
    body: Body
    node: ast.expr
    raises: bool  # if the key is absent
    is_sure: bool  # every call for this name comes to it
    in_branch: bool  # after the name was matched


class Route:
    """Where a call for one name goes. Nothing may be concluded once it `is_lost`."""

    def __init__(self, name: str, body: Body, roles: dict[str, Role]) -> None:
        self.name = name
        self.is_lost = False  # the name went where it cannot be followed
        self.was_compared = False
        self.was_matched = False
        self.is_refused = False  # it surely comes to a `raise`, or to a text such as "unknown tool"
        self.branch: list[ast.stmt] = []  # the last that a match of the name led to
        self.branch_of = body
        self.returns: list[tuple[Frame, ast.Return, bool]] = []  # and whether every call comes to it
        self.reads: list[Read] = []
        self.arguments_escape = False  # other code may read or change them
        self._room = _MAX_STATEMENTS
        self._block(Frame(body, roles), body.statements, sure=True)

    def _block(self, frame: Frame, statements: list[ast.stmt], *, sure: bool) -> bool:
        """Whether it surely leaves the function."""
        return any(self.is_lost or self._statement(frame, it, sure) for it in statements)

    def _statement(self, frame: Frame, node: ast.stmt, sure: bool) -> bool:
        self._room -= 1
        self.is_lost |= self._room < 0
        match node:
            case ast.If(test, then, otherwise):
                truth = self._truth(frame, test, sure)
                if truth is None:
                    ends = [self._block(frame, it, sure=False) for it in (then, otherwise)]
                    return all(ends)
                if truth and self.was_matched and sure:
                    self.branch, self.branch_of = then, frame.body
                return self._block(frame, then if truth else otherwise, sure=sure)
            case ast.Match(subject, cases) if frame.role(subject) == "name":
                return self._match(frame, cases, sure)
            case ast.Try(tried, handlers, otherwise, final):
                falls_back = any("KeyError" in ast.unparse(it.type) for it in handlers if it.type)
                ends_here = self._block(
                    frame, [*tried, *otherwise], sure=sure and not (falls_back and len(tried) == 1)
                )
                handled = [self._block(frame, it.body, sure=False) for it in handlers]
                self._block(frame, final, sure=False)
                retries = any(
                    frame.role(each) == "arguments"
                    for handler in handlers
                    for it in handler.body
                    if not is_log(it)
                    for each in walk(it)
                )
                self.is_lost |= self.is_refused and (retries or not all(handled))  # a second chance
                return ends_here
            case ast.With(items, inside) | ast.AsyncWith(items, inside):
                for item in items:
                    self._scan(frame, item.context_expr, sure)
                return self._block(frame, inside, sure=sure)
            case ast.Assign([ast.Name(target)], value) | ast.AnnAssign(ast.Name(target), _, value) if value:
                return self._assign(frame, target, value, sure)
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                pairs = zip(targets, values, strict=True)
                return self._block(frame, [ast.Assign([it], value) for it, value in pairs], sure=sure)
            case ast.Return(value):
                self.returns.append((frame, node, sure))
                if value and not self._enter(frame, value, sure):
                    self._scan(frame, value, sure, is_message=self._refuses(frame, node, sure))
                return True
            case ast.Raise():
                self.is_refused |= sure
                self._scan(frame, node, sure, is_message=True)
                return True
            case ast.Expr():
                self._scan(frame, node, sure, is_message=is_log(node))
            case _:
                self._scan(frame, node, sure and isinstance(node, ast.Assign | ast.AugAssign))
                inside_it = (it for it in own_nodes([node]) if isinstance(it, ast.Return))
                self.returns += [(frame, it, False) for it in inside_it]
        return False

    def _refuses(self, frame: Frame, node: ast.AST, sure: bool) -> bool:
        """Whether it says that there is no such tool, as opposed to no such book."""
        parts = walk(node)
        text = " ".join(str(it.value) for it in parts if isinstance(it, ast.Constant))
        is_of_the_name = "name" in map(frame.role, parts) or _PRIMITIVE.search(text)
        refuses = bool(not self.was_matched and is_of_the_name and _REFUSAL.search(text))
        self.is_refused |= refuses and sure
        return refuses

    def _assign(self, frame: Frame, target: str, value: ast.expr, sure: bool) -> bool:
        in_else = self.was_compared  # above the tests, a refusal is only a default
        role, before = frame.role(value), frame.roles.get(target)
        if role and before in (None, role):
            frame.roles[target] = role
            return False
        if before == "arguments":
            self.arguments_escape |= not (isinstance(value, ast.Dict) and not value.keys)
        elif before:
            self.is_lost = True
        handed = {frame.role(it) for it in walk(value)} - {None}
        # What a function makes of the name alone may be what the handler goes by.
        if handed == {"name"} or not self._enter(frame, value, sure):
            self._scan(frame, value, sure, is_message=self._refuses(frame, value, sure and in_else))
        return False

    def _enter(self, frame: Frame, value: ast.expr, sure: bool) -> bool:
        """Goes on in the project's function that the expression calls, if it is one."""
        call = without_await(value)
        callee = frame.body.callee(call) if frame.depth < _MAX_DEPTH else None
        if callee is None or not isinstance(call, ast.Call) or len(call.args) > len(callee.parameters):
            return False
        given = {
            **dict(zip(callee.parameters, call.args, strict=False)),
            **{it.arg or "": it.value for it in call.keywords},
        }
        roles = {name: role for name, it in given.items() if (role := frame.role(it))}
        is_plain = given.keys() <= {*callee.parameters} and not any(
            isinstance(it, ast.Starred) for it in call.args
        )
        if not roles or not is_plain:
            return False
        for name in given.keys() - roles.keys():
            self._scan(frame, given[name], sure)
        self._block(Frame(callee, roles, frame.depth + 1), callee.statements, sure=sure)
        return True

    def _match(self, frame: Frame, cases: list[ast.match_case], sure: bool) -> bool:
        for case in cases:
            patterns = case.pattern.patterns if isinstance(case.pattern, ast.MatchOr) else [case.pattern]
            match patterns:
                case [ast.MatchAs(None, bound)] if case.guard is None:
                    frame.roles |= {bound: "name"} if bound else {}
                    return self._block(frame, case.body, sure=sure)
            values = [frame.body.value(it.value) for it in patterns if isinstance(it, ast.MatchValue)]
            found = self._among(values) if len(values) == len(patterns) else None
            if found is None or (found and case.guard):
                self.is_lost = True
            elif found:
                self.branch, self.branch_of = case.body if sure else [], frame.body
                return self._block(frame, case.body, sure=sure)
        return False

    def _among(self, values: Value) -> bool | None:
        if not isinstance(values, list | tuple | set | frozenset | dict) or not is_complete(values):
            return None
        texts = [primitive(it) for it in values]
        if not texts or not all(isinstance(it, str) for it in texts):
            return None
        self.was_compared = True
        self.was_matched |= self.name in texts
        return self.name in texts

    def _in_table(self, frame: Frame, node: ast.expr) -> bool | None:
        """Whether the name is in a collection that is written out, and that nothing adds to."""
        if isinstance(node, ast.Name):
            written = _written_table(frame.body, node.id)
            if written is None:
                return None
            node = written
        if isinstance(node, ast.Dict):
            return self._among([it and frame.body.value(it) for it in node.keys])
        return (
            self._among(frame.body.value(node)) if isinstance(node, ast.Tuple | ast.List | ast.Set) else None
        )

    def _truth(self, frame: Frame, test: ast.expr, sure: bool) -> bool | None:
        found = None
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                found = self._truth(frame, operand, sure)
                return None if found is None else not found
            case ast.BoolOp(operator, operands):
                decisive, undecided = isinstance(operator, ast.Or), False
                for operand in operands:
                    found = self._truth(frame, operand, sure and not undecided)
                    if found is decisive:
                        return decisive
                    undecided |= found is None
                return None if undecided else not decisive
            case ast.Compare(left, [ast.Eq() | ast.NotEq()], [right]) if "name" in map(
                frame.role, (left, right)
            ):
                found = self._among([frame.body.value(right if frame.role(left) == "name" else left)])
            case ast.Compare(left, [ast.In() | ast.NotIn()], [right]) if frame.role(left) == "name":
                found = self._in_table(frame, right)
            case _ if frame.role(test) == "arguments":
                return None
        if found is None:
            self._scan(frame, test, sure)
            return None
        return found != (isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.NotEq | ast.NotIn))

    def _scan(self, frame: Frame, node: ast.AST, sure: bool, *, is_message: bool = False) -> None:
        """Notes what is done with the name and the arguments."""
        match node:
            case ast.Subscript(owner, ast.Constant(str(key)), ast.Load()) if frame.role(owner) == "arguments":
                self.reads.append(Read(key, frame.body, node, True, sure, self.was_matched))
                return
            case ast.Call(ast.Attribute(owner, "get"), [ast.Constant(str(key)), *rest]) if (
                frame.role(owner) == "arguments"
            ):
                self.reads.append(Read(key, frame.body, node, False, sure, self.was_matched))
                children: list[ast.AST] = list(rest)
            case ast.Compare(ast.Constant(str(key)), [ast.In() | ast.NotIn()], [owner]) if (
                frame.role(owner) == "arguments"
            ):
                self.reads.append(Read(key, frame.body, node, False, False, self.was_matched))
                return
            case ast.Subscript(table, index, ast.Load()) | ast.Call(ast.Attribute(table, "get"), [index]) if (
                frame.role(index) == "name"
            ):
                found = self._in_table(frame, table)
                self.is_lost |= found is None
                self.is_refused |= found is False and sure and self._is_only_table(frame, node)
                return
            case _ if role := frame.role(node):
                if not is_message:
                    self.is_lost |= role != "arguments"
                    self.arguments_escape = True
                return
            case ast.Attribute(owner) if frame.role(owner) in ("params", "request"):
                self.is_lost |= node.attr.startswith(("model_", "dict"))
                return
            case _:
                children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.JoinedStr):  # prose, unlike the name of a method or a path
            is_message |= any(" " in str(it.value) for it in node.values if isinstance(it, ast.Constant))
        is_branching = isinstance(node, ast.IfExp | ast.BoolOp | ast.Lambda) or hasattr(node, "generators")
        for child in children:
            self._scan(frame, child, sure and not is_branching, is_message=is_message)

    def _is_only_table(self, frame: Frame, lookup: ast.expr) -> bool:
        """Whether a miss in a table of handlers is the end: nothing else is returned but a refusal."""
        if isinstance(lookup, ast.Subscript):
            return True
        called = [
            it.func.id
            for it in frame.body.nodes
            if isinstance(it, ast.Call) and isinstance(it.func, ast.Name)
        ]
        targets = [
            it.targets[0].id
            for it in frame.body.nodes
            if isinstance(it, ast.Assign) and it.value is lookup and isinstance(it.targets[0], ast.Name)
        ]
        returned = [without_await(it.value) for it in frame.body.nodes if isinstance(it, ast.Return)]
        is_called = any(it in targets and frame.body.bindings[it] == 1 for it in called)
        others = [it for it in returned if it and called_name(it) not in targets]
        return is_called and all(self._refuses(frame, it, False) for it in others)


def _written_table(body: Body, name: str) -> ast.expr | None:
    if name in body.bindings:
        return _local_tables(body.function.node).get(name)
    home, files = body.function.file, body.interpreter.layout.tree.ending(".py")
    written = home.derived(_module_tables).get(name)
    return None if written and any(name in spelling(it).names for it in files if it is not home) else written


@per_node
def _local_tables(function: FunctionNode) -> dict[str, ast.expr | None]:
    return _tables(body_nodes(function))


def _module_tables(file: SourceFile) -> dict[str, ast.expr | None]:
    return _tables(nodes_in(file))


def _tables(nodes: list[ast.AST]) -> dict[str, ast.expr | None]:
    """The value of each name that is assigned once, and then only looked into."""
    written: dict[str, ast.expr | None] = {}
    other_uses: Counter[str] = Counter()
    for node in nodes:
        match node:
            case ast.Name(name):
                other_uses[name] += 1
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                written[name] = value
            case (
                ast.Subscript(ast.Name(name), _, ast.Load())
                | ast.Attribute(ast.Name(name), "get" | "keys" | "values" | "items")
                | ast.Compare(_, [ast.In() | ast.NotIn()], [ast.Name(name)])
            ):
                other_uses[name] -= 1
    return {name: value for name, value in written.items() if other_uses[name] == 1}
