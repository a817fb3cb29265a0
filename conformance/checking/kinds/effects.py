"""Checks that a handler does not reach a call with some effect."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Literal

from conformance.analysis.branches import known_to, may_be_ruled_out, passes
from conformance.analysis.changes import Changes, possible_effects, words_of
from conformance.analysis.graph import Known, Visit, bare_walk, handlers, leading_to, walk
from conformance.checking.kinds.base import Kind, Observation, Scope
from conformance.checking.kinds.stdout import child_visits
from conformance.languages.library import library_of
from conformance.model.code import Call, Effect, Function
from conformance.model.facts import Server, Tool
from conformance.model.origins import Constant
from conformance.model.spans import Span
from conformance.model.subjects import Subject, server_subject, tools

_Reached = Iterator[tuple[Visit, Call]]


class _Decided:
    """What one walk has found out about a function, for the walks from the other tools."""

    def __init__(self, relevant: Callable[[], set[str]]) -> None:
        self.relevant = cache(relevant)  # the functions that may lead to an effect
        # By the function, what is known of its parameters, and the tool if its handler is shared.
        self.entered: dict[tuple[str, Known, str | None], dict[int, Known | None]] = {}  # by id of call
        self.made: dict[tuple[str, Known, str | None], list[Call]] = {}
        self.rivals: dict[tuple[str, Span], bool] = {}


class AvoidsEffects(Kind, frozen=True, tag="avoids-effects"):
    subjects = ("server", "tool")
    placeholders = ("callee", "handler")

    effects: tuple[Effect, ...]
    # Which code is judged: every handler; the tools that say they are read-only, but for their set-up;
    # what runs on an event loop; or what runs while the process's own streams carry the protocol.
    where: Literal["handlers", "read-only", "event-loop", "stdio"] = "handlers"
    # A call is let be if one of these is a word in the name of its data, or of a helper on the way to it.
    except_words: tuple[str, ...] = ()
    except_helpers: tuple[
        str, ...
    ] = ()  # these count in a helper's name only; "load config" needs both words

    def observe(self, scope: Scope) -> Iterator[Observation]:
        server = scope.server
        if self.where == "stdio" and not (server.transport.kind == "stdio" and server.transport.certain):
            return
        judged = [(subject, tool) for subject, tool in tools(server) if tool.listed and tool.handler]
        decided = _Decided(partial(self._relevant, server))
        if scope.subject == "tool":
            for subject, tool in judged:
                yield from self._findings(server, subject, self._from_tool(server, tool, decided))
        elif self.where == "read-only":
            reached: _Reached = (it for _, tool in judged for it in self._from_tool(server, tool, decided))
            yield from self._findings(server, server_subject(server), reached)
        else:
            reached = self._from(server, handlers(server), decided)
            yield from self._findings(server, server_subject(server), reached)

    def _relevant(self, server: Server) -> set[str]:
        """Values and outlines are costly, and are worked out only for these."""
        code, library, starts = server.code, library_of(server.language), handlers(server)
        if self.where == "read-only":
            starts = [it.handler.function for it in server.tools if it.handler and _says_read_only(it)]
        elif self.where == "event-loop":
            starts = [it for it in starts if code.outline(it).runs == "on-event-loop"]

        def may_have_effect(call: Call) -> bool:
            return call.kind != "project" and not possible_effects(library, call).isdisjoint(self.effects)

        return leading_to(bare_walk(code, starts), may_have_effect)

    def _findings(self, server: Server, subject: Subject, reached: _Reached) -> Iterator[Observation]:
        found: dict[Span, Observation] = {}
        changes: dict[str, Changes] = {}
        for visit, call in reached if any(map(server.code.may_have, self.effects)) else ():
            if call.kind == "project" or call.location in found:
                continue
            start = visit.start
            if start.key not in changes:
                changes[start.key] = Changes(server.code, library_of(server.language), start.key)
            if self._has_effect(server, changes[start.key], visit, call):
                values = {"callee": call.callee, "handler": start.function.name}
                found[call.location] = Observation(
                    subject, "fail", "", values, call.location, visit.path_to(call)
                )
        yield from [found[it] for it in sorted(found)] or [Observation(subject, "pass")]

    def _has_effect(self, server: Server, changes: Changes, visit: Visit, call: Call) -> bool:
        if {"writes", "deletes"}.isdisjoint(self.effects):
            effects = {*call.effects, *library_of(server.language).effects(call)}
        else:
            effects = changes.effects(visit, call)
        if effects.isdisjoint(self.effects):
            return False
        words = (word for name in changes.names(visit, call) for word in words_of(name))
        return not self.except_words or not (
            any(it in self.except_words for it in words) or changes.is_in_memory(visit, call)
        )

    def _from_tool(self, server: Server, tool: Tool, decided: _Decided) -> _Reached:
        """Of a dispatcher, only what it does first and the branch that names this tool count."""
        assert tool.handler is not None
        if self.where == "read-only" and not _says_read_only(tool):
            return
        key, name = tool.handler.function, tool.name
        is_shared = sum(it.handler is not None and it.handler.function == key for it in server.tools) > 1
        if not (is_shared and tool.handler.may_dispatch):
            yield from self._from(server, [key], decided)
            return
        for visit, call in self._from(server, [key], decided, name if isinstance(name, str) else None):
            places = [(it.caller, it.call) for it in visit.way() if it.caller and it.call] + [(visit, call)]
            tests = (test for by, made in places for test in by.outline.tests_at(made.location))
            if any(it.holds and name in it.values for it in tests) or _is_made_for_all(visit, call):
                yield visit, call

    def _from(
        self, server: Server, starts: list[str], decided: _Decided, tool: str | None = None
    ) -> _Reached:
        code, names = server.code, {it.name for it in server.tools if isinstance(it.name, str)}

        def is_made(visit: Visit, call: Call) -> bool:
            if call.earlier or may_be_ruled_out(visit, call):
                return False
            if self.where == "event-loop" and visit.outline.defers(call.location):
                return False
            tests = visit.outline.tests_at(call.location) if tool or self.where == "read-only" else []
            if tool and not all(passes(it, Constant(tool)) for it in tests if names.intersection(it.values)):
                return False
            return self.where != "read-only" or not any(it.form in ("setting", "missing") for it in tests)

        def enters(visit: Visit, call: Call) -> bool:
            callee = code.function(call.callee)
            if callee is None or call.callee not in decided.relevant():
                return False
            return is_made(visit, call) and self._follows(visit, call, callee, decided)

        def knows(visit: Visit, call: Call) -> Known | None:
            answers = decided.entered.setdefault((visit.key, visit.known, tool), {})
            if id(call) not in answers:
                answers[id(call)] = known_to(visit, call) if enters(visit, call) else None
            return answers[id(call)]

        def made(visit: Visit) -> list[Call]:
            if (key := (visit.key, visit.known, tool)) not in decided.made:
                decided.made[key] = [it for it in visit.calls if it.kind != "project" and is_made(visit, it)]
            return decided.made[key]

        def visits() -> Iterator[Visit]:
            if self.where == "stdio":
                yield from child_visits(server, starts)
                return
            relevant = [it for it in starts if it in decided.relevant()]
            if self.where == "event-loop":
                relevant = [it for it in relevant if code.outline(it).runs == "on-event-loop"]
            yield from walk(code, relevant, knows=knows)

        return ((visit, call) for visit in visits() for call in made(visit))

    def _follows(self, visit: Visit, call: Call, callee: Function, decided: _Decided) -> bool:
        own = set(words_of(callee.name.rpartition(".")[2]))
        is_excepted = any(own.issuperset(it.split()) for it in self.except_helpers)
        if is_excepted or set(words_of(callee.name)) & set(self.except_words):
            return False
        outline = visit.code.outline(call.callee)
        if self.where == "event-loop":
            return outline.runs != "elsewhere"
        if self.where != "read-only" or outline.is_set_up:
            return self.where != "read-only"
        if (place := (visit.key, call.location)) not in decided.rivals:
            decided.rivals[place] = _has_rivals(visit, call)
        return not decided.rivals[place]


def _says_read_only(tool: Tool) -> bool:
    """A hint that the framework supplies has no place."""
    is_written = any(it in tool.places for it in ("annotations", "annotations.readOnlyHint"))
    return is_written and isinstance(tool.annotations, dict) and tool.annotations.get("readOnlyHint") is True


def _is_made_for_all(visit: Visit, call: Call) -> bool:
    """The handler itself makes it, before anything could choose a tool."""
    outline, place = visit.outline, call.location
    if visit.caller or call.conditional or outline.defers(place):
        return False
    choices = (*(it.span for it in outline.branches), *(it.location for it in outline.returns))
    is_first = not any(it.start <= place.start for it in choices)
    return is_first and sum(it.location == place and not it.earlier for it in visit.calls) == 1


def _has_rivals(visit: Visit, call: Call) -> bool:
    """Whether another function may be the one that is called there, as with a table of functions."""
    code = visit.code
    keys = [
        it.callee
        for it in visit.calls
        if it.location == call.location and it.kind == "project" and not it.earlier
    ]
    rivals = {
        function.location
        for key in keys
        if (function := code.function(key))
        and not (code.outline(key).is_set_up or code.outline(key).is_wrapper)
    }
    return len(rivals) > 1
