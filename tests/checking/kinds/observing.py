"""One shipped rule's observations on hand-built facts."""

from functools import cache

from msgspec.structs import replace

from conformance.checking.kinds.base import Scope
from conformance.checking.rules import Catalogue
from conformance.model.facts import Argument, Prompt
from tests.checking.support import AT, GOOD, server

shipped_rule = cache(Catalogue().rule)


def observe(rule_id, options=None, subject=None, **declared):
    rule = shipped_rule(rule_id)
    scope = Scope(server(**{"tools": (), "resources": ()} | declared), subject or rule.subject)
    return list(replace(rule.check, **options or {}).observe(scope))


def outline(observations):
    return [(seen.subject.key, seen.status, seen.case) for seen in observations]


def argument(name="key", description=GOOD, **fields):
    return Argument(name=name, description=description, location=AT, **{"required": True} | fields)


def prompt(name="draft", **fields):
    return Prompt(name=name, location=AT, declaration=AT, **{"description": GOOD, "arguments": ()} | fields)
