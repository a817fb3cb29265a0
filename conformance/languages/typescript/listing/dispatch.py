"""The way that a call takes through a handler which chooses by the requested name."""

import re
from collections.abc import Iterator

from conformance.languages.typescript.interpreter.values import Function
from conformance.languages.typescript.listing.handlers import (
    FUNCTIONS,
    LOG,
    is_not_implemented,
    statements_of,
    within,
)
from conformance.languages.typescript.syntax.parsing import (
    Node,
    children,
    parse,
    span_of,
    string_value,
    text_of,
)
from conformance.languages.typescript.syntax.searches import mentions
from conformance.model.facts import Flaw
from conformance.model.spans import Span
from conformance.source.files import SourceFile

_DELEGATES = re.compile(r"return\s+(?:await\s+)?(?:this\.)?(\w+)\([^()]*\);?")
_REQUESTED_NAME = re.compile(r"(?:\w+\.)?params\.name")
_ALIAS = re.compile(
    r"const\s*\{[^}]*(?<!: )\bname(?::\s*(\w+))?\s*[,}][^=]*=\s*\w+\.params(?![.\w])"
    r"|const (\w+)(?:: string)? = (?:\w+\.)?params\.name;?$"
)
_MAY_DIVERT = re.compile(r"\breturn\b|\bname\s*=[^=]")
_LEAVES = re.compile(r"\b(?:return|throw)\b")
_UNKNOWN_TOOL = re.compile(r"(?is)return\s*\{(?=.*\bisError:\s*true\s*[,}])(?=.*unknown tool)")

_Choices = dict[str | None, Node | None]  # by name, its branch; under None, that of the other names


class Dispatcher:
    """It knows a `switch` on the name, and an `if` that compares the name with literals."""

    def __init__(self, function: Function) -> None:
        self._function = function
        statements = statements_of(function.node.child_by_field_name("body"))
        aliases = {it: found for it in statements if (found := _ALIAS.match(text_of(it)))}
        self._aliases = {it[1] or it[2] or "name" for it in aliases.values()}
        self._statements = [it for it in statements if it not in aliases]
        self._choices: dict[Node, _Choices | None] = {}

    def flaw(self, name: str, location: Span) -> Flaw | None:
        (branch, rest), function = self._way(name), self._function
        if branch:
            work = _work_of(branch)
            is_stub = is_not_implemented(_delegated(work, function) or work)
            return Flaw("not-implemented", span_of(function.file, branch), function.name) if is_stub else None
        return Flaw("not-dispatched", location, function.name or "tools/call") if rest else None

    def shared_results(self, name: str) -> Iterator[Node]:
        """The `return`s that the name's branch goes on to: below the choice, and in a `catch` round it."""
        branch, rest = self._way(name)
        if branch is None:
            return
        last = next((it.type for it in reversed(_work_of(branch))), "")
        ends = last == "break_statement" if branch.type == "switch_case" else last != "throw_statement"
        if ends and "return" not in text_of(branch):
            yield from _first_return(rest)
        holder = branch.parent
        while holder and holder != self._function.node and holder.type != "try_statement":
            holder = holder.parent
        if catch := holder and holder.child_by_field_name("handler"):
            yield from _first_return(children(catch.child_by_field_name("body")))

    def _way(self, name: str) -> tuple[Node | None, list[Node]]:
        """The branch that names it, and what follows. Without one, the refusal that it surely comes to."""
        pending, has_chosen = self._statements[::-1], False
        while pending:
            if (choices := self._choices_of(statement := pending.pop())) is None:
                text = text_of(statement)
                if statement.type == "throw_statement" or _UNKNOWN_TOOL.match(text):
                    return None, [statement] if has_chosen else []
                if _MAY_DIVERT.search(text) or (has_chosen and not LOG.match(text)):
                    break
            elif name in choices:  # it has no branch if it only passed a guard against other names
                return choices[name], pending[::-1] if choices[name] else []
            else:
                work, has_chosen = _work_of(fallback := choices.get(None)), True
                if fallback and fallback.type == "switch_default" and not _LEAVES.search(text_of(fallback)):
                    break  # it may fall into a case
                pending += reversed(work)
        return None, []

    def _choices_of(self, statement: Node) -> _Choices | None:
        if statement not in self._choices:
            read = {"switch_statement": self._cases, "if_statement": self._arms}.get(statement.type)
            self._choices[statement] = read(statement) if read else None
        return self._choices[statement]

    def _cases(self, switch: Node) -> _Choices | None:
        cases = [(it.child_by_field_name("value"), it) for it in children(switch.child_by_field_name("body"))]
        if not self._is_name(switch.child_by_field_name("value")):
            return None
        if any(label and label.type != "string" for label, _ in cases):
            return None
        return {string_value(label) if label else None: case for label, case in reversed(cases)}

    def _arms(self, statement: Node) -> _Choices | None:
        test, chosen = map(statement.child_by_field_name, ("condition", "consequence"))
        other = next(iter(children(statement.child_by_field_name("alternative"))), None)
        if not (other or _LEAVES.search(text_of(chosen))):  # it only prepares something
            return None
        if names := self._compared(test, ("===", "=="), "||"):
            return {None: other, **dict.fromkeys(names, chosen)}
        if names := self._compared(test, ("!==", "!="), "&&"):
            return {None: chosen, **dict.fromkeys(names, other)}
        return None

    def _compared(self, test: Node | None, comparisons: tuple[str, str], joint: str) -> list[str]:
        """The literals, if the test is nothing but such comparisons of the name with them."""
        names, pending = [], [test] if test else []
        for node in pending:
            operator, parts = text_of(node.child_by_field_name("operator")), children(node)
            if node.type == "parenthesized_expression" or operator == joint:
                pending += parts
            elif operator in comparisons and self._is_name(parts[0]) and parts[-1].type == "string":
                names.append(string_value(parts[-1]))
            else:
                return []
        return names

    def _is_name(self, node: Node | None) -> bool:
        text = text_of(node).strip("() ")
        return text in self._aliases or bool(_REQUESTED_NAME.fullmatch(text))


def _first_return(statements: list[Node]) -> list[Node]:
    """If it is under no condition."""
    first = [it for it in statements if "return" in text_of(it)][:1]
    return [it for it in first if it.type == "return_statement"]


def _work_of(branch: Node | None) -> list[Node]:
    is_case = branch and branch.type in ("switch_case", "switch_default")
    body = branch.children_by_field_name("body") if branch and is_case else [branch]
    return [it for one in body for it in statements_of(one)]


def _delegated(branch: list[Node], function: Function) -> list[Node]:
    """The statements of the one function of this file that a branch hands the call to."""
    call = _DELEGATES.fullmatch(text_of(branch[0])) if branch else None
    text = function.file.text
    if call is None or mentions(function.file, r"\bextends\b|\babstract\b"):
        return []
    if len(re.findall(rf"{call[1]}\b(?<!\w{call[1]})", text)) != 2:
        return []
    return statements_of(function.file.derived(_bodies_by_name).get(call[1]))


def _bodies_by_name(file: SourceFile) -> dict[str, Node | None]:
    """Of several functions with one name, the first."""
    functions = reversed([it for it in within(parse(file).root) if it.type in FUNCTIONS])
    return {text_of(it.child_by_field_name("name")): it.child_by_field_name("body") for it in functions}
