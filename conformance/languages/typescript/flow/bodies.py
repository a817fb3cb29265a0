"""Reads the statements of one function, a constructor or a module into a summary and an outline."""

from collections.abc import Callable, Sequence
from typing import Literal

from conformance.languages.failures import tells_of_failure
from conformance.languages.typescript.flow.calls import parameter_name
from conformance.languages.typescript.flow.constants import literal
from conformance.languages.typescript.flow.expressions import Expressions
from conformance.languages.typescript.flow.names import is_property
from conformance.languages.typescript.flow.notes import Need, Variables, variable_key
from conformance.languages.typescript.flow.referents import Instance, Written
from conformance.languages.typescript.flow.scopes import (
    CLASSES,
    FUNCTIONS,
    NAMES,
    VARIABLES,
    Binding,
    arguments_of,
    bare,
    descendants,
    has_word,
    holds,
    key_of,
    parameters_of,
    part,
    pattern_of,
)
from conformance.languages.typescript.syntax.parsing import Node, children, text_of
from conformance.model.code import Check, Store, Summary
from conformance.model.composing import either, items, part_of
from conformance.model.origins import (
    ARGUMENTS,
    EACH,
    UNTRACED,
    Constant,
    Items,
    Joined,
    Origin,
    Parameter,
    Result,
)
from conformance.model.outlines import Outline, Return, Test
from conformance.model.spans import Span

# What a handler is given first: its arguments or the whole request. Else a URI, and then these variables.
Takes = Literal["arguments", "request"] | tuple[str, ...]
Ending = Literal["", "leaves", "gives-up"]  # of a statement that never goes on to the next

_TEXTS = ("string_fragment", "property_identifier", "shorthand_property_identifier")


class Body(Expressions):
    def read_all(self, takes: Takes | None) -> tuple[Summary, Outline]:
        node = self.frame.node
        parameters = self._bind(takes)
        is_constructor = node.type in CLASSES or key_of(part(node, "name")) == "constructor"
        if is_constructor:
            self._fields(node if node.type in CLASSES else self.frame.scopes.around(node)[1], parameters)
        body = node if node.type == "program" else part(node, "body") if node.type in FUNCTIONS else None
        if body and body.type in ("program", "statement_block"):
            self._block(body)
        elif body:
            self._returned(body, body)
        for binding, value in self.latest.items():
            if node.type == "program" or binding.name in self.captured:
                self.store(
                    variable_key(binding, self.frame), self.captured.get(binding.name, {}).get(binding, value)
                )
        summary = Summary(
            tuple(self.calls),
            either(self.results),
            tuple(self.checks),
            tuple(Store(*it) for it in self.stores.items()),
            tuple(self.branches),
            parameters,
            self.edits_in_place,
            self.assumes_start_up,
        )
        outline = Outline(
            runs="on-event-loop",
            is_set_up=is_constructor or node.type == "program",
            raises=self.raises,
            branches=tuple(self.regions),
            names=self.call_names,
            returns=tuple(self.returns),
            recovering=tuple(self.recovering),
            refusing=tuple(self.refusing),
        )
        return summary, outline

    def _bind(self, takes: Takes | None) -> tuple[str, ...]:
        written = parameters_of(self.frame.node)
        names = tuple(parameter_name(it, rank) for rank, it in enumerate(written))
        values: list[Origin] = list(map(Parameter, names))
        if takes is not None:
            names, values = _given_to_handler(takes)
            place = self.span(self.frame.node)
            refined = self.context.refined if takes == "arguments" else ()
            self.checks += (Check("declared", part_of(values[0], it), place) for it in refined)
        for rank, parameter in enumerate(written):
            pattern, default = pattern_of(parameter)
            value = values[rank] if rank < len(values) else UNTRACED
            if takes is not None and pattern.type == "rest_pattern":
                value = items(values[rank:])
            if default and not literal(default) and text_of(default) not in ("{}", "[]"):
                value = either((value, self.value(default)))
            self.assign(pattern, value)
        return names

    def _fields(self, owner: Node, parameters: tuple[str, ...]) -> None:
        for name, parameter in zip(parameters, parameters_of(self.frame.node), strict=False):
            if is_property(parameter) and (binding := self.frame.scopes.table(self.frame.node).get(name)):
                self.store(self.field_key(name, parameter), self.variables.get(binding, UNTRACED))
        for each in children(part(owner, "body")):
            if value := part(each, "value"):
                self.store(self.field_key(key_of(part(each, "name", "property")), each), self.value(value))
        if self.frame.node == owner and self.frame.outer:
            for base in self.names.bases(Written(owner, self.frame.outer)):
                if isinstance(base, Written) and base.node.type in CLASSES:
                    self.enter(self.names.constructor(Instance(base, self.frame.given)), self.span(owner), [])

    def _run(self, node: Node | None) -> Ending:
        if node is None or node.type in _IGNORED:
            return ""
        if run := _STATEMENTS.get(node.type):
            return run(self, node)
        self.value(node)
        return ""

    def _block(self, node: Node) -> Ending:
        return self._sequence(children(node))

    def _sequence(self, statements: Sequence[Node]) -> Ending:
        for rank, each in enumerate(statements):
            rest = statements[rank + 1 :]
            if each.type == "if_statement":
                ending, exits = self._if(each)
                if exits and not ending:
                    needs, how = exits
                    # To refuse when something is not ready does not make the rest optional.
                    is_optional = how == "leaves" or self.leads_to_stdio([each])
                    needs = [it for it in needs if is_optional or it[0].form != "setting"]
                    with self.branch(rest, needs, is_optional=is_optional):
                        return self._sequence(rest)
            else:
                ending = self._run(each)
            if ending:
                for hoisted in (it for it in rest if it.type in FUNCTIONS):
                    self.closure(hoisted)
                return ending
        return ""

    def _if(self, node: Node) -> tuple[Ending, tuple[list[Need], Ending] | None]:
        """Also what the code after it needs, if one of its sides does not go on."""
        condition = children(node)[0]
        self.test(condition)
        before, ways, endings = self.variables, [], []
        needs = [list(self.needs(condition, holds=it)) for it in (True, False)]
        for side, needed in zip((part(node, "consequence"), part(node, "alternative")), needs, strict=True):
            self.variables = dict(before)
            with self.branch([side] if side else [], needed):
                endings.append(self._run(side))
            ways += [] if endings[-1] else [self.variables]
        self.merge(ways)
        if endings == ["gives-up", ""] and not part(node, "alternative"):
            self.refusing.append(self.span(node))
        if all(endings) or not any(endings):
            return _together(endings), None
        return "", (needs[1], endings[0]) if endings[0] else (needs[0], endings[1])

    def _switch(self, node: Node) -> Ending:
        subject, cases = children(node)[0], children(part(node, "body"))
        self.checks.append(Check("equals", self.value(subject), self.span(subject)))
        every = [label for case in cases if (label := part(case, "value"))]
        before, ways = self.variables, [self.variables]
        labels: list[Node | None] = []
        for case in cases:
            labels.append(part(case, "value"))
            own = list(filter(None, labels))
            options = own if all(labels) else [it for it in every if it not in own]
            self.variables = dict(before)
            with self.branch([case], list(self.among(subject, options, holds=all(labels)))):
                labels = [] if self._sequence(case.children_by_field_name("body")) else labels
            ways.append(self.variables)
        self.merge(ways)
        return ""

    def _loop(self, node: Node) -> Ending:
        self._run(part(node, "initializer"))
        if whole := part(node, "right"):
            self.assign(part(node, "left"), part_of(self.value(whole), EACH if has_word(node, "in") else ""))
        if condition := part(node, "condition"):
            self.test(condition)
        self.value(part(node, "increment"))
        before, self.variables = self.variables, dict(self.variables)
        with self.branch([node]):
            self._run(part(node, "body"))
        self.merge([before, self.variables])
        return ""

    def _try(self, node: Node) -> Ending:
        body, clause = children(node)[0], part(node, "handler")
        endings = [self._run(body)]
        ways: list[Variables] = [] if endings[0] else [dict(self.variables)]
        if clause:
            self.assign(part(clause, "parameter"), UNTRACED)
            with self.branch(
                [clause], [(Test("missing"), UNTRACED)] if b"ENOENT" in (clause.text or b"") else []
            ):
                count = len(self.returns)
                endings.append(self._run(part(clause, "body")))
            ways += [] if endings[1] else [self.variables]
            if endings[1] != "gives-up" or len(self.returns) > count:
                self.recovering.append(self.span(body))
        self.merge(ways)
        return self._run(part(part(node, "finalizer"), "body")) or _together(endings)

    def _declare(self, node: Node) -> Ending:
        for each in children(node):
            value = part(each, "value")
            found = self.value(value) if value else Constant(None)
            # A flag that is worked out from settings alone is a setting too.
            if value and found == UNTRACED and b"process." in (value.text or b"") and not self._inputs(value):
                found = part_of(None, text_of(part(each, "name")))
            self.assign(part(each, "name"), found)
        return ""

    def _expression(self, node: Node) -> Ending:
        for each in children(node):
            self.value(each)
        return "gives-up" if text_of(node).startswith("process.exit(") else ""

    def _throw(self, node: Node) -> Ending:
        self._expression(node)
        self.raises = True
        return "gives-up"

    def _module(self, node: Node) -> Ending:
        if (source := part(node, "source")) and not has_word(node, "type"):
            self.load(key_of(source), node)
        return self._run(part(node, "declaration", "value"))

    def _return(self, node: Node) -> Ending:
        for each in children(node):
            self._returned(node, each)
        return "leaves"

    def _returned(self, statement: Node, expression: Node) -> None:
        value = self.value(expression)
        self.results.append(value)
        call = value.call if isinstance(value, Result) else None
        self.returns += (Return(self.span(statement), False, it) for it in self._fallbacks(expression))
        self.returns.append(
            Return(self.span(statement), _is_plain(value), call, self._tells_of_failure(expression))
        )

    def _fallbacks(self, expression: Node) -> list[Span]:
        """What `.catch` is given answers in place of the promise, unless a `.then` follows."""
        call = bare(expression)
        method = part(call, "function")
        name = key_of(part(method, "property"))
        if name == "finally" and (before := part(method, "object")):
            return self._fallbacks(before)
        return [self.span(it) for it in arguments_of(call)] if name == "catch" else []

    def _tells_of_failure(self, expression: Node) -> bool:
        scopes = self.frame.scopes
        clause = next((it for it in scopes.around(expression) if it.type == "catch_clause"), None)
        if clause is None or not holds(self.frame.node, clause):
            clause = self.frame.node
            if clause.type not in FUNCTIONS or not _is_given_to_catch(scopes.around(clause)):
                return False

        def is_caught(binding: Binding | None) -> bool:
            return bool(binding and binding.kind in ("caught", "parameter") and holds(clause, binding.node))

        parts = list(descendants(expression))
        bindings = dict.fromkeys(scopes.binding(it) for it in parts if it.type in NAMES)
        parts += (
            it
            for each in bindings
            if each and not is_caught(each) and holds(clause, each.node)
            for it in descendants(each.node)
        )
        shows = any(it.type in NAMES and is_caught(scopes.binding(it)) for it in parts)
        return tells_of_failure((text_of(it) for it in parts if it.type in _TEXTS), shows_exception=shows)


def _is_given_to_catch(around: Sequence[Node]) -> bool:
    return around[0].type == "arguments" and key_of(part(part(around[1], "function"), "property")) == "catch"


def _given_to_handler(takes: Takes) -> tuple[tuple[str, ...], list[Origin]]:
    if takes == "arguments":
        return (ARGUMENTS,), [Parameter(ARGUMENTS)]
    if isinstance(takes, tuple):
        return takes, [UNTRACED, Items(tuple(map(Parameter, takes)), takes)]
    members = Items((Parameter("name"), Parameter(ARGUMENTS)), ("name", "arguments"))
    return ("name", ARGUMENTS), [Items((members,), ("params",))]


def _is_plain(value: Origin) -> bool:
    if isinstance(value, Items) and "content" in value.keys and all(value.keys):
        return dict(zip(value.keys, value.items, strict=True)).get("isError", Constant(False)) == Constant(
            False
        )
    return isinstance(value, Joined) or (isinstance(value, Constant) and isinstance(value.value, str))


def _together(endings: Sequence[Ending]) -> Ending:
    return "" if not all(endings) else "leaves" if "leaves" in endings else "gives-up"


_IGNORED = frozenset(
    {
        "interface_declaration",
        "type_alias_declaration",
        "enum_declaration",
        "ambient_declaration",
        "function_signature",
    }
)
_STATEMENTS: dict[str, Callable[[Body, Node], Ending]] = {
    **dict.fromkeys(("statement_block", "else_clause"), Body._block),
    **dict.fromkeys(VARIABLES, Body._declare),
    **dict.fromkeys(("for_statement", "for_in_statement", "while_statement", "do_statement"), Body._loop),
    **dict.fromkeys(("import_statement", "export_statement"), Body._module),
    **dict.fromkeys(("break_statement", "continue_statement"), lambda _, __: "leaves"),
    "if_statement": lambda body, node: body._if(node)[0],
    "labeled_statement": lambda body, node: body._run(part(node, "body")) and "",
    "switch_statement": Body._switch,
    "try_statement": Body._try,
    "expression_statement": Body._expression,
    "throw_statement": Body._throw,
    "return_statement": Body._return,
}
