"""What is noted while one function is read, and the state of its variables."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from conformance.languages.typescript.flow import live
from conformance.languages.typescript.flow.constants import constant, defined
from conformance.languages.typescript.flow.context import Context
from conformance.languages.typescript.flow.referents import Frame, Written
from conformance.languages.typescript.flow.scopes import CLASSES, Binding, bare, part
from conformance.languages.typescript.interpreter.values import Traced
from conformance.languages.typescript.syntax.parsing import Node, span_of
from conformance.model import outlines
from conformance.model.code import Branch, Call, Check
from conformance.model.composing import either, part_of
from conformance.model.origins import (
    PROJECT_ROOT,
    UNTRACED,
    Constant,
    Field,
    Items,
    Joined,
    Origin,
    Parameter,
)
from conformance.model.outlines import Return, Test
from conformance.model.spans import Span

Variables = dict[Binding, Origin]
Need = tuple[Test, Origin]  # a test, and the value that it looks at
_MAX_BASES = 8
_TOOL = re.compile(r"(?i)name|tool|argument")  # the client chooses these


class Notes:
    def __init__(self, context: Context, frame: Frame) -> None:
        self.context, self.frame, self.names = context, frame, context.names
        self.variables: Variables = {}
        self.latest: Variables = {}  # whatever the branch
        self.captured: dict[
            str, Variables
        ] = {}  # by name, as they were when a function that names it was made
        self.calls: list[Call] = []
        self.checks: list[Check] = []
        self.stores: dict[str, Origin] = {}
        self.branches: list[Branch] = []
        self.regions: list[outlines.Branch] = []
        self.results: list[Origin] = []
        self.returns: list[Return] = []
        self.recovering: list[Span] = []
        self.refusing: list[Span] = []
        self.call_names: dict[Span, tuple[str, ...]] = {}
        self.raises = self.edits_in_place = self.assumes_start_up = False
        self.is_conditional = False
        self.is_switched = False  # a setting decides whether this code runs
        self.is_chosen = False  # a caller does, as with the level of a log

    def value(self, node: Node | None) -> Origin:
        raise NotImplementedError

    def span(self, node: Node) -> Span:
        return span_of(self.frame.file, node)

    def set(self, binding: Binding, value: Origin) -> None:
        if binding.owner == self.frame.node:
            self.variables[binding] = self.latest[binding] = value
        else:
            self.store(variable_key(binding, self.frame), value)

    def store(self, key: str, value: Origin) -> None:
        self.stores[key] = either((self.stores[key], value)) if key in self.stores else value

    def read(self, binding: Binding, node: Node) -> Origin:
        if binding in self.variables:
            return self.variables[binding]
        return self.outer(*defined(self.names, binding, self.frame), binding.name, node)

    def outer(self, declared: Binding | Node, home: Frame, name: str, node: Node) -> Origin:
        """A variable of a module, or of a function around this one."""
        if fixed := constant(self.names, declared, home):
            return fixed
        if isinstance(declared, Binding) and declared.kind in ("import", "definition"):
            return Field(name)
        if home.outer is None:
            self._note_earlier(declared, home, node)
        if not isinstance(declared, Binding):
            return Field(name)
        started = live.variable(home.scope, name) if declared.kind != "let" else None
        if isinstance(started, Traced) and started.is_literal and not started.assumed:
            self.assumes_start_up = True
            return Constant(str(started))
        return Field(name, variable_key(declared, home))

    def _note_earlier(self, declared: Binding | Node, home: Frame, node: Node) -> None:
        """To use what another module gave at the start is to delegate to it."""
        makers = [home] if home.file is not self.frame.file else []
        value = part(declared.node, "value") if isinstance(declared, Binding) else None
        if not makers and value and bare(value).type in ("call_expression", "new_expression"):
            callees = self.names.callees(bare(value), home)
            makers = [self.names.entered(it, ()) for it in callees if isinstance(it, Written)]
        self.calls += (Call("project", self.context.key(it), self.span(node), earlier=True) for it in makers)

    def field_key(self, name: str, node: Node) -> str:
        """A class shares its fields with the classes that it extends."""
        holder = next((it for it in self.frame.scopes.around(node) if it.type in CLASSES), None)
        if holder is None:
            return ""
        owner = Written(holder, self.names.frame_around(holder, self.frame))
        for _ in range(_MAX_BASES):
            owner = next((it for it in self.names.bases(owner) if isinstance(it, Written)), owner)
        return f"{owner.frame.file.name}:{owner.node.start_byte}.{name}"

    def own_path(self, *, is_folder: bool) -> Origin:
        name = self.frame.file.name
        return Joined((PROJECT_ROOT, Constant(f"/{posixpath.dirname(name) if is_folder else name}")))

    @contextmanager
    def branch(
        self, nodes: Sequence[Node], needs: Sequence[Need] = (), *, is_optional: bool = True
    ) -> Iterator[None]:
        """Code that runs only if some tests pass. On the way to stdio, a server has taken it."""
        before = self.is_conditional, self.is_switched, self.is_chosen
        if nodes:
            if needs:
                self._note_region(nodes, needs)
            if is_optional and not self.leads_to_stdio(nodes):
                self.is_conditional = True
                self.is_switched |= any(test.form == "setting" for test, _ in needs)
                self.is_chosen |= any(
                    isinstance(it, Parameter) and not _TOOL.search(it.name) for _, it in needs
                )
        try:
            yield
        finally:
            self.is_conditional, self.is_switched, self.is_chosen = before

    def _note_region(self, nodes: Sequence[Node], needs: Sequence[Need]) -> None:
        first, last = self.span(nodes[0]), self.span(nodes[-1])
        region = Span(first.path, first.line, first.column, last.end_line, last.end_column)
        self.regions.append(outlines.Branch(region, tuple(test for test, _ in needs)))
        self.branches += (
            Branch(region, value, Items(tuple(map(Constant, test.values))), test.holds)
            for test, value in needs
            if test.form == "among"
        )

    def leads_to_stdio(self, nodes: Sequence[Node]) -> bool:
        return self.context.serving.leads_there(self.frame.file, nodes[0].start_byte, nodes[-1].end_byte)

    def merge(self, ways: Sequence[Variables]) -> None:
        if ways:
            first, *others = ways
            changed = {key: None for way in others for key, it in way.items() if first.get(key) is not it}
            self.variables = first | {key: either(way[key] for way in ways if key in way) for key in changed}


def variable_key(binding: Binding, frame: Frame) -> str:
    return f"{frame.file.name}:{binding.node.start_byte}:{binding.name}"


def member_of(whole: Origin, name: str) -> Origin:
    if name in ("length", "size"):
        return UNTRACED
    if isinstance(whole, Items) and name and name in whole.keys and all(whole.keys):
        return whole.items[whole.keys.index(name)]
    if isinstance(whole, Items) and not whole.keys and name.isdecimal() and int(name) < len(whole.items):
        return whole.items[int(name)]
    return part_of(whole, name)
