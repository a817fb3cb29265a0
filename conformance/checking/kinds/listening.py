"""Checks that a server which anyone can reach asks who is calling."""

from collections.abc import Iterator

from conformance.checking.kinds.base import Kind, Observation, Scope, quoted
from conformance.model.subjects import server_subject


class GuardedBind(Kind, frozen=True, tag="guarded-bind"):
    subjects = ("server",)
    placeholders = ("host",)

    open_hosts: tuple[str, ...]

    def observe(self, scope: Scope) -> Iterator[Observation]:
        subject, transport = server_subject(scope.server), scope.server.transport
        yield from [
            Observation(subject, "fail", "", {"host": quoted(each.host)}, each.location)
            for each in transport.addresses
            if each.host in self.open_hosts and not transport.authenticates
        ] or [Observation(subject, "pass")]
