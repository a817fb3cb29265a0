"""Runs statements. Where a condition cannot be decided, every branch is taken."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial

from conformance.languages.java.interpreter.expressions import Expressions, truth
from conformance.languages.java.interpreter.state import NEXT, THROW, Outcomes
from conformance.languages.java.interpreter.values import Instance, Scope, Site, Value, is_constant, is_open
from conformance.languages.java.syntax.declarations import dotted, variables
from conformance.languages.java.syntax.parsing import Node

_MAX_TURNS = 2_000
_RETURN = frozenset({"return"})


class Statements(Expressions):
    def execute(self, node: Node, scope: Scope, label: str = "") -> Outcomes:
        self.spend()
        match node.kind:
            case "expression_statement":
                inner = node.children[0]
                if inner.kind == "switch_expression":
                    return self.execute(inner, scope)
                self.evaluate(inner, scope)
                if inner.text_of("name") == "exit" and dotted(inner.get("object")) == "System":
                    return THROW
            case "local_variable_declaration" | "resource":
                for each in variables(node):
                    self.declare(scope, each, self.evaluate(each.value, scope) if each.value else None)
            case "block" | "constructor_body":
                return self._sequence(node.children, scope.inner())
            case "return_statement" | "yield_statement":
                scope.returned.extend([self.evaluate(each, scope) for each in node.children])
                # To leave `main` early is not to start at all.
                leaves_main = scope.method and scope.method.name == "main" and not node.children
                return THROW if leaves_main else _RETURN
            case "throw_statement":
                return THROW
            case "break_statement" | "continue_statement":
                return frozenset({f"{node.kind.partition('_')[0]} {dotted(node)}".strip()})
            case "if_statement":
                return self._if(node, scope)
            case "enhanced_for_statement" | "for_statement" | "while_statement" | "do_statement":
                return self._loop(node, scope.inner(), label)
            case "labeled_statement":
                label = node.children[0].text
                return _caught(self.execute(node.children[-1], scope, label), f"break {label}")
            case "switch_expression":
                return self.switch(node, scope.inner(), yields=False)
            case "try_statement" | "try_with_resources_statement":
                return self._try(node, scope.inner())
            case "synchronized_statement":
                return self.execute(node.children[-1], scope)
            case kind if kind.endswith(("_expression", "_invocation")):
                self.evaluate(node, scope)
        return NEXT

    def _sequence(self, statements: list[Node], scope: Scope) -> Outcomes:
        left: Outcomes = frozenset()
        with ExitStack() as rest:
            for statement in statements:
                outcomes = self.execute(statement, scope)
                if "next" not in outcomes:
                    return left | outcomes
                if not left and (left := outcomes - NEXT - THROW):
                    rest.enter_context(self.perhaps())
                left |= outcomes - NEXT - THROW
        return left | NEXT

    def _if(self, node: Node, scope: Scope) -> Outcomes:
        known = truth(self.evaluate(node.get("condition"), scope))
        branches = [node.get("consequence"), node.get("alternative")]
        ways = [partial(self._sequence, [each] if each else [], scope) for each in branches]
        if known is not None:
            return ways[not known]()
        for rank, branch in enumerate(branches):
            last = branch.children[-1] if branch and branch.kind == "block" and branch.children else branch
            if last and last.kind == "throw_statement":
                return ways[1 - rank]()
        return frozenset().union(*self.one_of(ways))

    def _turns(self, node: Node, scope: Scope) -> Iterator[tuple[Scope, bool]]:
        """The scope of each turn, and whether it may not take place."""
        if node.kind == "enhanced_for_statement":
            for element in self.elements(self.evaluate(node.get("value"), scope)):
                inner = scope.inner()
                for variable in variables(node):
                    self.declare(inner, variable, element)
                yield inner, element.maybe
            return
        self._sequence([each for each in node.children if each.role == "init"], scope)
        condition = node.get("condition")
        for turn in range(_MAX_TURNS):
            unasked = condition is None or (node.kind == "do_statement" and not turn)
            known = unasked or truth(self.evaluate(condition, scope))
            if known is False:
                return
            if known is None:
                break
            clock = self.clock
            yield scope, False
            self._sequence([each for each in node.children if each.role == "update"], scope)
            if self.clock != clock and (condition is None or dotted(condition) == "") and turn:
                break  # nothing that is known will end it
        self._forget(node, scope)
        yield scope, True
        self._forget(node, scope)

    def _forget(self, loop: Node, scope: Scope) -> None:
        """One turn stands for any number, so what the loop assigns is not known."""
        for node in loop.walk():
            self.spend()
            assigns = node.kind in ("assignment_expression", "update_expression")
            if assigns and (cell := self.variable(dotted(node.children[0]), scope)):
                self.write(cell, Site(node, scope).opaque())

    def _loop(self, node: Node, scope: Scope, label: str) -> Outcomes:
        body, left = node.get("body"), NEXT
        goes_on = {"next", "continue", f"continue {label}"}
        with ExitStack() as rest:
            for inner, maybe in self._turns(node, scope):
                with self.perhaps(maybe):
                    outcomes = self.execute(body, inner) if body else NEXT
                leaving = outcomes - goes_on - THROW
                if not maybe and not outcomes & goes_on:
                    return _caught((left - NEXT) | outcomes, "break")
                if leaving and left == NEXT:
                    rest.enter_context(self.perhaps())
                left |= leaving
        return _caught(left, "break")

    def switch(self, node: Node, scope: Scope, yields: bool) -> Outcomes:
        subject, cases = self.evaluate(node.get("condition"), scope), node.inside("body")
        taken: list[int] = []
        for rank, case in enumerate(cases):
            answers = [self._selects(each, subject, scope) for each in case.of_kind("switch_label")]
            if True in answers or None in answers:
                taken.append(rank)
            if True in answers:
                break
        else:
            defaults = (
                rank
                for rank, case in enumerate(cases)
                for it in case.of_kind("switch_label")
                if not it.children
            )
            taken.append(next(defaults, len(cases)))
        ways = [partial(self._case, cases[rank:], scope, yields) for rank in taken]
        return _caught(ways[0]() if len(ways) == 1 else frozenset().union(*self.one_of(ways)), "break")

    def _selects(self, label: Node, subject: Value, scope: Scope) -> bool | None:
        data = subject.data
        for each in label.children:
            if each.kind == "pattern":
                parts = each.children[0].children
                fits = truth(self.matches(subject, parts[0], parts[-1], Site(each, scope))) if parts else None
                return None if fits and label.of_kind("guard") else fits
            if is_open(data) or subject.setting:
                return None
            if isinstance(data, Instance) and data.constant:
                if dotted(each).rpartition(".")[2] == data.constant:
                    return True
            elif not is_constant(wanted := self.evaluate(each, scope).data):
                return None
            elif wanted == data:
                return True
        return False

    def _case(self, cases: list[Node], scope: Scope, yields: bool) -> Outcomes:
        if cases and cases[0].kind == "switch_rule":
            body = cases[0].children[-1]
            if yields and body.kind == "expression_statement":
                scope.returned.append(self.evaluate(body.children[0], scope))
                return NEXT
            return self.execute(body, scope)
        return self._sequence(
            [it for case in cases for it in case.children if it.kind != "switch_label"], scope
        )

    def _try(self, node: Node, scope: Scope) -> Outcomes:
        """A library is taken not to throw."""
        outcomes = self._sequence([*node.inside("resources"), *node.of_kind("block")], scope)
        if outcomes == THROW and (clauses := node.of_kind("catch_clause")):
            ways = [partial(self.execute, each.children[-1], scope) for each in clauses]
            outcomes = frozenset().union(*self.one_of(ways))
        for clause in node.of_kind("finally_clause"):
            self._sequence(clause.children, scope)
        return outcomes


def _caught(outcomes: Outcomes, jump: str) -> Outcomes:
    return outcomes - {jump} | NEXT if jump in outcomes else outcomes
