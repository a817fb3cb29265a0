"""Observations as tuples of subject key, status, case, values and line, and short ways to write them."""

from msgspec.structs import replace

from conformance.checking.kinds.base import Requirements, Scope
from conformance.model.facts import Unknown
from conformance.model.spans import Slot, Span
from tests.checking.support import server

ASKED = Unknown("ask()")


def line(number):
    return Span("server.py", number)


def on(number, declared, **fields):
    return replace(declared, location=line(number), **fields)


def slot(number, form="literal"):
    return Slot(line(number), form)


def seen(kind, subject="server", tools_needed=(), needed=None, **facts):
    scope = Scope(server(**facts), subject, tools_needed, needed or Requirements())
    return [
        (each.subject.key, each.status, each.case, each.values, each.location and each.location.line)
        for each in kind.observe(scope)
    ]


def passes(key="server"):
    return (key, "pass", "", {}, None)


def fails(case="", at=None, key="server", **values):
    return (key, "fail", case, values, at)


def doubts(case, source, at=None, key="server"):
    return (key, "unknown", case, {"source": source}, at)


def asked(at=None, key="server"):
    return doubts("unknown-value", "'ask()'", at, key)


def unread(key="server"):
    return doubts("unread", "other.py", key=key)
