"""The outline of a method: its branches, what it hands over, and what it returns."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from conformance.languages.failures import tells_of_failure
from conformance.languages.java.symbols.names import Names
from conformance.languages.java.syntax.declarations import Method, dotted
from conformance.languages.java.syntax.literals import literal
from conformance.languages.java.syntax.parsing import Node
from conformance.model.outlines import Branch, Outline, Return, Test

_REACTIVE = re.compile(r"io\.smallrye\.mutiny\.(?:Uni|Multi)|reactor\.core\.publisher\.(?:Mono|Flux)")
_ON_A_WORKER = frozenset({"Blocking", "RunOnVirtualThread", "Transactional", "ExecuteOn", "Async"})
# With one of these in a method, which thread runs what is not worked out.
_SWITCHES_THREAD = frozenset(
    {"subscribeOn", "publishOn", "runSubscriptionOn", "emitOn", "executeBlocking", "supplyAsync", "runAsync"}
)
_RUNS_IN_TURN = frozenset(
    {
        "item",
        "deferred",
        "fromCallable",
        "fromSupplier",
        "fromRunnable",
        "defer",
        "forEach",
        "map",
        "transform",
    }
)
_MAKES_DATA = frozenset(
    {"format", "formatted", "getMessage", "toString", "valueOf", "of", "success", "CallToolResult", "build"}
)
_WRAPS = frozenset({"just", "item", "completedFuture"})
_INNER = ("lambda_expression", "class_body")
_CALLS = ("method_invocation", "object_creation_expression")
_LEAVES = ("return_statement", "throw_statement", "continue_statement")


def _gives_up(block: Node | None) -> bool:
    inside = list(block.walk()) if block else []
    has_a_choice = any(it.kind in ("if_statement", "try_statement", "switch_expression") for it in inside)
    return not has_a_choice and any(it.kind == "throw_statement" for it in inside)


def _recovers(node: Node) -> bool:
    return bool(node.children) and not all(_gives_up(it.get("body")) for it in node.of_kind("catch_clause"))


def _refuses(node: Node) -> bool:
    return node.kind == "if_statement" and not node.get("alternative") and _gives_up(node.get("consequence"))


def outline_of(names: Names, method: Method) -> Outline:
    marks = {
        dotted(it.get("name")).rpartition(".")[2] for it in (*method.annotations, *method.owner.annotations)
    }
    is_reactive = _REACTIVE.fullmatch(names.type(method.node.get("type"), method.owner).name)
    on_loop = is_reactive or "NonBlocking" in marks
    return replace(
        method.derived(_of_body),
        runs="elsewhere" if marks & _ON_A_WORKER else "on-event-loop" if on_loop else "in-turn",
        is_set_up=method in method.owner.constructors or "PostConstruct" in marks,
    )


def _of_body(method: Method) -> Outline:
    return _Writer(method, method.body).outline() if method.body else Outline()


class _Writer:
    """What the syntax of a method's body shows by itself."""

    def __init__(self, method: Method, body: Node) -> None:
        self._file = method.owner.file
        self._whole = body
        # A lambda that is a handler comes wrapped in a method, whose body holds it directly.
        self._body = next(iter(body.of_kind("lambda_expression")), body)
        self._nodes = list(self._body.walk())
        self._assigned = _assigned(self._nodes)
        declared = (
            it.text_of("name") for it in self._nodes if it.kind.endswith(("declarator", "for_statement"))
        )
        self._locals = {*declared, *(it.name for it in method.parameters)}
        self._locals.update(
            it.text for each in self._nodes if (taken := each.get("parameters")) for it in taken.walk()
        )

    def outline(self) -> Outline:
        calls = {it: self._file.span(it) for it in self._nodes if it.kind in _CALLS}
        return Outline(
            raises=any(it.kind == "throw_statement" for it in self._nodes),
            branches=tuple(it for each in self._nodes if each.children for it in self._branches(each)),
            mentions=frozenset(it.start for it in calls.values()),
            deferred=tuple(map(self._file.span, self._deferred())),
            names={span.end: _names(it) for it, span in calls.items()},
            returns=tuple(self._returns(self._body, None)),
            recovering=tuple(self._file.span(it) for it in self._nodes if _recovers(it)),
            refusing=tuple(self._file.span(it) for it in self._nodes if _refuses(it)),
        )

    def _deferred(self) -> Iterator[Node]:
        if any(it.text in _SWITCHES_THREAD for it in self._nodes):
            yield self._whole
        in_turn = {
            it for each in self._nodes if _called(each) in _RUNS_IN_TURN for it in each.inside("arguments")
        }
        for node in self._nodes[1:]:
            if node.kind in (*_INNER, "method_reference") and node not in in_turn:
                yield node

    def _branch(self, block: Sequence[Node | None], tests: Iterator[Test]) -> Iterator[Branch]:
        if block and block[0] and block[-1] and (needed := tuple(tests)):
            yield Branch(self._file.source.span(block[0].start, block[-1].end), needed)

    def _branches(self, node: Node) -> Iterator[Branch]:
        condition = node.get("condition")
        if condition and node.kind in ("if_statement", "ternary_expression"):
            yield from self._branch([node.get("consequence")], self._tests(condition, holds=True))
            yield from self._branch([node.get("alternative")], self._tests(condition, holds=False))
        elif condition and node.kind == "switch_expression":
            for case in node.inside("body"):
                labels = [it for label in case.of_kind("switch_label") for it in label.children]
                yield from self._branch([case], self._among(_bare(condition), labels, holds=True))
        for rank, statement in enumerate(node.children) if node.kind == "block" else ():
            test, last = statement.get("condition"), statement.get("consequence")
            last = last.children[-1] if last and last.kind == "block" and last.children else last
            if test and last and last.kind in _LEAVES:
                # To refuse when something is not ready does not make the rest optional.
                refuses = last.kind == "throw_statement"
                tests = (
                    it for it in self._tests(test, holds=False) if not (refuses and it.form == "setting")
                )
                yield from self._branch(node.children[rank + 1 :], tests)

    def _tests(self, node: Node, *, holds: bool) -> Iterator[Test]:
        node = _bare(node)
        operator, left, right = node.text_of("operator"), node.get("left"), node.get("right")
        compared = [it for it in (node.get("object"), *node.inside("arguments")) if it]
        if operator == "!" and (operand := node.get("operand")):
            yield from self._tests(operand, holds=not holds)
        elif operator == ("&&" if holds else "||") and left and right:
            yield from self._tests(left, holds=holds)
            yield from self._tests(right, holds=holds)
        elif _called(node) in ("exists", "notExists"):
            yield from [Test("missing")] if holds == (_called(node) == "notExists") else ()
        elif not self._variables(node):
            yield Test("setting")
        elif node.kind == "identifier":
            yield Test("truth", node.text, holds=holds)
        elif operator in ("==", "!=") and left and right:
            yield from self._among(left, [right], holds=holds == (operator == "=="))
        elif _called(node) == "equals" and len(compared) == 2:
            constant, variable = sorted(compared, key=lambda it: it.text in self._locals)
            yield from self._among(variable, [constant], holds=holds)
        else:
            yield from (Test("other", it) for it in self._variables(node))

    def _among(self, variable: Node, options: list[Node], *, holds: bool) -> Iterator[Test]:
        values = tuple(None if it.children else literal(it) for it in options)
        known = [
            it is not None or node.kind == "null_literal" for it, node in zip(values, options, strict=True)
        ]
        if options and all(known) and variable.kind == "identifier":
            yield Test("among", variable.text, values, holds)
        else:
            yield from (Test("other", it) for each in (variable, *options) for it in self._variables(each))

    def _variables(self, node: Node) -> list[str]:
        return [it.text for it in node.walk() if it.kind == "identifier" and it.text in self._locals]

    def _returns(self, body: Node, clause: Node | None) -> Iterator[Return]:
        pending = [(it, clause) for it in body.children]
        for node, around in pending:
            if node.kind == "return_statement" and node.children:
                yield self._return(node, around)
            elif node.kind not in _INNER:
                pending += ((it, node if node.kind == "catch_clause" else around) for it in node.children)

    def _return(self, node: Node, clause: Node | None) -> Return:
        assigned = _assigned(clause.walk()) if clause else self._assigned
        value = _bare(node.children[0])
        while _called(value) in _WRAPS and len(value.inside("arguments")) == 1:
            value = value.inside("arguments")[0]
        value = assigned.get(value.text, value)
        parts = [it for each in value.walk() for it in (each, *assigned.get(each.text, each).children)]
        texts = [str(literal(it)) for it in parts if it.kind == "string_literal"]
        caught = [it.text_of("name") for it in clause.of_kind("catch_formal_parameter")] if clause else []
        is_flagged = "isError" in texts or any(map(_flags_error, parts))
        is_data = value.kind in ("string_literal", "binary_expression") or _called(value) in _MAKES_DATA
        if _called(value) == "build":
            is_data = any(it.text == "CallToolResult" for it in parts)
        shows = any(it.kind == "identifier" and it.text in caught for it in parts)
        return Return(
            self._file.span(node),
            is_data and not is_flagged,
            self._file.span(value) if value.kind == "method_invocation" and not is_flagged else None,
            clause is not None and tells_of_failure(texts, shows_exception=shows),
        )


def _assigned(nodes: Iterable[Node]) -> dict[str, Node]:
    declarators = (it for it in nodes if it.kind == "variable_declarator")
    return {it.text_of("name"): given for it in declarators if (given := it.get("value"))}


def _bare(node: Node) -> Node:
    while node.kind == "parenthesized_expression" and node.children:
        node = node.children[0]
    return node


def _called(node: Node) -> str:
    if node.kind == "object_creation_expression":
        return dotted(node.get("type")).rpartition(".")[2]
    return node.text_of("name") if node.kind == "method_invocation" else ""


def _names(call: Node) -> tuple[str, ...]:
    return tuple(
        it.text
        for it in (*call.inside("arguments")[:1], call.get("object"))
        if it and it.kind == "identifier"
    )


def _flags_error(node: Node) -> bool:
    is_cleared = any(it.kind == "false" for it in node.inside("arguments"))
    return _called(node) in ("isError", "CallToolResult") and not is_cleared
