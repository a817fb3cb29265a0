"""Checks that nothing but the protocol goes to a stdio server's standard output."""

from collections import deque
from collections.abc import Iterator

from conformance.checking.kinds.base import Kind, Observation, Scope, quoted, undecided, unread_code
from conformance.checking.kinds.calls import Patterns, handlers, initialisers, matches, refuse_malformed
from conformance.model.code import Call
from conformance.model.facts import Server
from conformance.model.subjects import adapters, server_subject

# Unlike the other initialisers of Python, they run again for each object that a handler builds.
_CONSTRUCTORS = (".__init__", ".__post_init__")


class QuietStdout(Kind, frozen=True, tag="quiet-stdout"):
    subjects = ("server",)
    placeholders = ("callee",)

    writers: Patterns = ()  # they write whatever their arguments; the front end marks the others

    def __post_init__(self) -> None:
        refuse_malformed(self.writers)

    def observe(self, scope: Scope) -> Iterator[Observation]:
        server, stdio = scope.server, scope.server.stdio
        if stdio is None:
            return
        subject = server_subject(server)
        calls = [*stdio.early_calls, *(_while_serving(server) if stdio.handlers_may_write else ())]
        writes = {call.location: call for call in calls[::-1] if self._writes(call)}
        for location, call in sorted(writes.items()):
            if stdio.certain and call.stdout != "perhaps":
                yield Observation(subject, "fail", "", {"callee": call.callee}, location)
            else:
                yield undecided(subject, "stdout", quoted(call.callee), location)
        if stdio.certain and not writes:
            unread = unread_code(server)
            yield (
                undecided(subject, "unread", unread[0].location.path)
                if unread
                else Observation(subject, "pass")
            )

    def _writes(self, call: Call) -> bool:
        return call.stdout in ("written", "perhaps") or matches(call.callee, self.writers)


def _while_serving(server: Server) -> Iterator[Call]:
    code, starts = server.code, handlers(server)
    is_python = server.language == "python"  # what its modules do on import is among the early calls
    if not is_python:
        starts += initialisers(code, (unit for _, unit in adapters(server)))
    pending, seen = deque(starts), set(starts)
    while pending:
        for call in code.functions[pending.popleft()].calls:
            callee = code.functions.get(call.callee)
            if callee is None:
                yield call
            elif (
                call.callee not in seen
                and call.stdout != "diverted"
                and not (is_python and callee.initialiser and not callee.name.endswith(_CONSTRUCTORS))
            ):
                seen.add(call.callee)
                pending.append(call.callee)
