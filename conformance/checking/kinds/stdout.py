"""Checks that nothing but the protocol goes to a stdio server's standard output."""

from collections.abc import Iterator

from conformance.analysis.graph import calls_of, handlers, walk
from conformance.checking.kinds.base import Kind, Observation, Scope, quoted, undecided, unless_unread
from conformance.model.code import Call
from conformance.model.facts import Server
from conformance.model.patterns import Patterns, matches, refuse_malformed
from conformance.model.subjects import server_subject


class QuietStdout(Kind, frozen=True, tag="quiet-stdout"):
    subjects = ("server",)
    placeholders = ("callee",)

    writers: Patterns = ()  # they write whatever their arguments; the languages mark the others

    def __post_init__(self) -> None:
        refuse_malformed(self.writers)

    def observe(self, scope: Scope) -> Iterator[Observation]:
        server, transport = scope.server, scope.server.transport
        if transport.diverts_stdout == "always" or transport.kind != "stdio":
            return
        subject = server_subject(server)
        certain = transport.certain and transport.diverts_stdout != "perhaps"
        # Of the calls at one place, the first that surely writes stands for them all.
        writes = sorted(filter(self._may_write, _undiverted_calls(server)), key=self._only_may_write)
        for location, call in sorted({call.location: call for call in writes[::-1]}.items()):
            if certain and not self._only_may_write(call):
                yield Observation(subject, "fail", "", {"callee": call.callee}, location)
            else:
                yield undecided(subject, "stdout", quoted(call.callee), location)
        if certain and not writes:
            yield unless_unread(server, Observation(subject, "pass"))

    def _may_write(self, call: Call) -> bool:
        is_writer = call.kind != "project" and matches(call.callee, self.writers)
        return _escapes(call) and (is_writer or "prints" in (*call.effects, *call.possible_effects))

    @staticmethod
    def _only_may_write(call: Call) -> bool:
        return "prints" in call.possible_effects


def _escapes(call: Call) -> bool:
    return not call.earlier and "prints" not in call.contained


def _undiverted_calls(server: Server) -> list[Call]:
    code = server.code
    starts = [each.function for each in code.entries if each.role == "start-up"]
    if server.transport.diverts_stdout != "while-serving" and code.may_have("prints"):
        starts += handlers(server)
    commands = [each.function for each in code.entries if each.role == "command"]
    on_the_way = walk(code, commands, lambda call, _: _escapes(call) and not call.conditional)
    return [
        *calls_of(walk(code, starts, lambda call, _: _escapes(call))),
        *(call for call in calls_of(on_the_way) if not call.conditional),
    ]
