"""Why a rule could not decide, and which unknown findings come from one and the same value."""

from conformance.checking.kinds.base import Observation
from conformance.languages.unknowns import origin_of
from conformance.model.facts import Server, Unknown
from conformance.model.subjects import primitive_of

_VALUE_CASES = ("unknown", "unknown-value")


def advice_case(seen: Observation, server: Server) -> str:
    """The case of rules/wording/unknown.toml whose fix suits the cause."""
    source = seen.values.get("source", "")
    limited = [it.location.path for it in server.problems if it.kind == "limit"]
    if seen.case == "unread" and source in limited:
        return "limit"
    if seen.case not in _VALUE_CASES:
        return seen.case
    origin, place = origin_of(source.strip("'")), seen.location or seen.subject.location
    if origin == "environment":
        return origin
    if server.out_of_steps:
        return "budget"
    if place.path in limited:
        return "limit"
    unnamed = (it for it in server.primitives if isinstance(it.name, Unknown) and it.handler is None)
    if any(it.location == place and it.description == it.name for it in unnamed):
        return "registration"
    return origin or seen.case


def cause_key(seen: Observation, server: Server) -> str:
    """Equal for the observations on a server that one value, file or call leaves undecided."""
    source, place = seen.values.get("source", ""), seen.location or seen.subject.location
    if seen.case == "unread":
        return source
    if seen.case not in _VALUE_CASES:
        return f"{seen.case} {source} {place}"
    if advice_case(seen, server) in ("environment", "call"):
        return f"{source} {place.path}"
    # A variable's name may stand for another value at each declaration.
    owner = primitive_of(seen.subject, server)
    return f"{source} {owner.location if owner else place}"
