"""A TypeScript server's units, functions and entries, by key."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from conformance.languages.typescript.flow.bodies import Body, Takes
from conformance.languages.typescript.flow.context import Context
from conformance.languages.typescript.flow.names import Names
from conformance.languages.typescript.flow.referents import Frame, Instance, Written
from conformance.languages.typescript.flow.scopes import CLASSES, FUNCTIONS, arguments_of, holds, key_of, part
from conformance.languages.typescript.flow.serving import name_of
from conformance.languages.typescript.interpreter.core import Interpreter
from conformance.languages.typescript.interpreter.values import Place, Value
from conformance.languages.typescript.manifests import Project
from conformance.languages.typescript.modules import Resolver
from conformance.languages.typescript.syntax.parsing import Node, span_of
from conformance.languages.typescript.syntax.searches import mentions
from conformance.model.code import Call, Effect, Entry, Function, Summary, Unit
from conformance.model.outlines import Outline
from conformance.model.spans import Span
from conformance.source.files import SourceFile

_REGISTERS = re.compile(
    rb"\.(?:(?:register|add)(?:Tool|Prompt|Resource)\w*|tool|prompt|resource|setRequestHandler)\("
)
_CHILDREN = r"inherit|\bfork\b|\bstdio\s*:"
# No source can have the effect without a match.
_SIGNS: dict[Effect, str] = {
    "prints": r"console|stdout|pino|winston",
    "blocks": r"(?:exec|spawn|File|execa|Command)Sync|\bsync\b|Atomics",
    "shares-input": _CHILDREN,
    "shares-output": _CHILDREN,
}


class ProjectCode:
    """Implements `model.code.Code`. The adapters are the files that declare primitives."""

    def __init__(
        self,
        interpreter: Interpreter,
        resolver: Resolver,
        project: Project,
        handlers: Iterable[Value],
        adapter_files: Iterable[SourceFile],
        built: Place,
    ) -> None:
        self._adapters = list(adapter_files)
        self.files = list(dict.fromkeys((*project.files, *self._adapters)))
        self._names = Names(resolver.resolve, interpreter.modules.loaded)
        self._loaded = list(interpreter.modules.files.values())
        self.context = Context(self._names, self.files, built)
        self._handlers = list(handlers)
        self._takes: dict[str, Takes] = {}
        self._read: dict[str, tuple[Summary, Outline]] = {}
        self._functions: dict[str, Function] = {}
        self._holders: dict[str, tuple[Frame, Node | None]] = {}
        self._units: dict[str, Unit] = {}

    def key_of(self, handler: Value, takes: Takes = "arguments") -> str:
        """The key of a handler, which may be any value."""
        if (frame := self._frame_of(handler)) is None:
            return ""
        key = f"{self.context.key(frame)}({takes})"
        self.context.frames[key], self._takes[key] = frame, takes
        return key

    def _frame_of(self, handler: Value) -> Frame | None:
        match self._names.of_value(handler):
            case (Written() as function,) if function.node.type in FUNCTIONS:
                return self._names.entered(function, ())
        return None

    @cached_property
    def adapters(self) -> tuple[str, ...]:
        return tuple(self._unit_of(self._names.module(it), None) for it in self._adapters)

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        """Any branch of a script may be another command: only those that lead to stdio count."""
        frames = [*(frame for _, frame in self.context.serving.way)]
        frames += map(self._names.module, (*(it.file for it in frames), *self._adapters))
        others = (frame for _, frame in self.context.serving.http)
        found = [
            *(Entry(self.context.key(it), "command") for it in frames),
            *(Entry(self.context.key(it), "other") for it in others),
        ]
        return tuple(dict.fromkeys(found))

    def unit(self, key: str) -> Unit:
        if key not in self._units:
            frame, owner = self._holders[key]
            is_in_adapter = frame.file in self._adapters
            self._units[key] = Unit(
                name=name_of(owner) if owner else _module_name(frame.file),
                location=span_of(frame.file, part(owner, "name") or owner)
                if owner
                else Span(frame.file.path),
                adapter=is_in_adapter and not owner,
                initialisers=tuple(map(self.context.key, self._initialisers(frame, owner, is_in_adapter))),
            )
        return self._units[key]

    def _initialisers(self, module: Frame, owner: Node | None, is_in_adapter: bool) -> Iterator[Frame]:
        if owner:
            yield self._names.constructor(Instance(Written(owner, self._names.frame_around(owner, module))))
        if not (owner and is_in_adapter):
            yield module

    def _unit_of(self, frame: Frame, owner: Node | None) -> str:
        """A class that declares or answers for a primitive is a part of its adapter."""
        if owner and frame.file in self._adapters:
            answering = (it for it in map(self._frame_of, self._handlers) if it and it.file is frame.file)
            if _REGISTERS.search(owner.text or b"") or any(holds(owner, it.node) for it in answering):
                owner = None
        key = f"{frame.file.name}:{owner.start_byte}" if owner else frame.file.name
        self._holders.setdefault(key, (self._names.module(frame.file), owner))
        return key

    def function(self, key: str) -> Function | None:
        if key not in self._functions and (frame := self.context.frames.get(key)):
            node = frame.node
            owner = next((it for it in (node, *frame.scopes.around(node)) if it.type in CLASSES), None)
            name = name_of(node) if frame.outer else _module_name(frame.file)
            if owner and (node == owner or name == "constructor"):
                name = f"new {name_of(owner)}"
            elif owner and name:
                name = f"{name_of(owner)}.{name}"
            location = (
                span_of(frame.file, part(node, "name") or node) if frame.outer else Span(frame.file.path)
            )
            self._functions[key] = Function(
                name=name or _registered_as(frame), unit=self._unit_of(frame, owner), location=location
            )
        return self._functions.get(key)

    def _both(self, key: str) -> tuple[Summary, Outline]:
        if key not in self._read:
            frame = self.context.frames[key]
            try:
                self._read[key] = Body(self.context, frame).read_all(self._takes.get(key))
            except (RecursionError, IndexError) as error:
                if isinstance(error, IndexError) and not frame.scopes.root.has_error:
                    raise
                # Code that is broken, or nested too deeply, may do anything.
                unread = Call(
                    "unresolved", "execute", span_of(frame.file, frame.node), possible_effects=("prints",)
                )
                self._read[key] = Summary((unread,)), Outline()
        return self._read[key]

    def summary(self, key: str) -> Summary:
        return self._both(key)[0]

    def bare_calls(self, key: str) -> tuple[Call, ...]:
        return self.summary(key).calls

    def stored_keys(self, key: str) -> set[str]:
        return {it.key for it in self.summary(key).stores}

    def outline(self, key: str) -> Outline:
        return self._both(key)[1]

    def declared(self) -> None:
        return None

    def may_hold(self, text: re.Pattern[str]) -> bool:
        return any(text.search(it) for file in self._reachable for it in file.derived(_quoted))

    def may_have(self, effect: Effect) -> bool:
        return effect not in _SIGNS or any(mentions(it, _SIGNS[effect]) for it in self._reachable)

    @cached_property
    def _reachable(self) -> list[SourceFile]:
        """With the files of a workspace's other packages that start-up loaded."""
        return list(dict.fromkeys((*self.files, *self._loaded)))


def _registered_as(frame: Frame) -> str:
    """A function without a name goes by the first argument of the call that registers it."""
    for each in frame.scopes.around(frame.node)[1:2]:
        if _REGISTERS.fullmatch(f".{key_of(part(part(each, 'function'), 'property'))}(".encode()):
            first = arguments_of(each)[0]
            if first.type in ("string", "identifier", "member_expression"):
                return key_of(first)
    return "<anonymous>"


def _quoted(file: SourceFile) -> set[str]:
    """The start of each string, and more."""
    return set(re.findall(r"""["'`](?=([^"'`\n]{1,40}))""", file.text))


def _module_name(file: SourceFile) -> str:
    return file.name.rpartition("/")[2].rpartition(".")[0]
