"""Checks that nothing but the protocol goes to a stdio server's standard output."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from conformance.analysis.branches import known_to, may_be_ruled_out
from conformance.analysis.graph import Visit, calls_of, handlers, walk
from conformance.checking.kinds.base import Kind, Observation, Scope, quoted, undecided, unless_unread
from conformance.model.code import Call
from conformance.model.facts import Server
from conformance.model.patterns import Patterns, matches, refuse_malformed
from conformance.model.spans import Span
from conformance.model.subjects import server_subject


class QuietStdout(Kind, frozen=True, tag="quiet-stdout"):
    subjects = ("server",)
    cases = ("child", "any-child")
    placeholders = ("callee",)
    runs_last = True

    writers: Patterns = ()  # they write whatever their arguments; the languages mark the others
    any_child: bool = False  # also a child whose command is not known to print

    def __post_init__(self) -> None:
        refuse_malformed(self.writers)

    def observe(self, scope: Scope) -> Iterator[Observation]:
        children = list(self._children(scope.server))
        yield from children
        places = {it.location for it in children}
        own = (it for it in self._own_writes(scope.server) if it.location not in places)
        yield from (it for it in own if it.status != "pass" or not children)

    def _children(self, server: Server) -> Iterator[Observation]:
        """A child writes to the descriptor, whatever has become of the language's own stream."""
        transport, subject = server.transport, server_subject(server)
        if not (transport.kind == "stdio" and transport.certain and server.code.may_have("shares-output")):
            return
        found: dict[Span, Observation] = {}
        for visit in child_visits(server, handlers(server)):
            for call in visit.calls:
                prints = "shares-output" in call.effects
                may_print = self.any_child and "shares-output" in call.possible_effects
                escapes = "shares-output" not in call.contained
                if (prints or may_print) and escapes and not may_be_ruled_out(visit, call):
                    case, values = "child" if prints else "any-child", {"callee": call.callee}
                    seen = Observation(subject, "fail", case, values, call.location, visit.path_to(call))
                    found.setdefault(call.location, seen)
        yield from (found[it] for it in sorted(found))

    def _own_writes(self, server: Server) -> Iterator[Observation]:
        transport = server.transport
        if transport.diverts_stdout == "always" or transport.kind != "stdio":
            return
        subject = server_subject(server)
        certain = transport.certain and transport.diverts_stdout != "perhaps"
        # Of the calls at one place, the first that surely writes stands for them all.
        writes = sorted(self._writes(server), key=self._only_may_write)
        for location, call in sorted({call.location: call for call in writes[::-1]}.items()):
            if certain and not self._only_may_write(call):
                yield Observation(subject, "fail", "", {"callee": call.callee}, location)
            else:
                yield undecided(subject, "stdout", quoted(call.callee), location)
        if certain and not writes:
            yield unless_unread(server, Observation(subject, "pass"))

    def _writes(self, server: Server) -> Iterator[Call]:
        writes = list(filter(self._may_write, _undiverted_calls(server, _escapes)))
        sure = {it.location for it in _undiverted_calls(server, _surely_escapes)} if writes else set()
        return (it if it.location in sure else replace(it, possible_effects=("prints",)) for it in writes)

    def _may_write(self, call: Call) -> bool:
        if call.kind == "project":
            return False
        is_writer = matches(call.callee, self.writers)
        return _escapes(call) and (is_writer or "prints" in (*call.effects, *call.possible_effects))

    @staticmethod
    def _only_may_write(call: Call) -> bool:
        return "prints" in call.possible_effects


def child_visits(server: Server, starts: list[str]) -> Iterator[Visit]:
    """The start-up, and these handlers unless the SDK has moved the protocol to descriptors of its own."""
    early = [each.function for each in server.code.entries if each.role == "start-up"]
    return walk(
        server.code,
        early if server.transport.diverts_stdout == "while-serving" else [*starts, *early],
        knows=lambda visit, call: (
            None
            if call.earlier or not server.code.function(call.callee) or may_be_ruled_out(visit, call)
            else known_to(visit, call)
        ),
    )


def _escapes(call: Call) -> bool:
    return not call.earlier and "prints" not in call.contained


def _surely_escapes(call: Call) -> bool:
    """A call to the project's own code only may print when a constant seems to rule it out."""
    return _escapes(call) and "prints" not in call.possible_effects


def _undiverted_calls(server: Server, follows: Callable[[Call], bool]) -> list[Call]:
    code = server.code
    starts = [each.function for each in code.entries if each.role == "start-up"]
    if server.transport.diverts_stdout != "while-serving" and code.may_have("prints"):
        starts += handlers(server)
    commands = [each.function for each in code.entries if each.role == "command"]
    on_the_way = walk(code, commands, lambda call, _: follows(call) and not call.conditional)
    return [
        *calls_of(walk(code, starts, lambda call, _: follows(call), bare=True)),
        *(call for call in calls_of(on_the_way) if not call.conditional),
    ]
