"""Which branches of a function its caller's constant arguments rule out."""

from conformance.analysis.graph import Known, Visit
from conformance.model.code import Call
from conformance.model.origins import UNTRACED, Constant, Field, Joined, Origin, Parameter, Untraced
from conformance.model.outlines import Test


def known_to(visit: Visit, call: Call) -> Known:
    """The parameters that the call fixes. One that is fixed to a value that is not known is untraced."""
    defaults = visit.code.outline(call.callee).defaults
    given: dict[str, Origin | None] = {name: Constant(value) for name, value in defaults.items()}
    known = dict(visit.known)
    given |= {each.name: _fixed(each.value, known) for each in call.arguments}
    return frozenset((name, value) for name, value in given.items() if value is not None)


def _fixed(value: Origin, known: dict[str, Origin]) -> Origin | None:
    match value:
        case Constant():
            return value
        case Parameter(name):
            return known.get(name)
        case Joined((Constant() as start, *_)):  # its start tells one statement or path from another
            return Joined((start, UNTRACED))
        case Untraced() | Field(of=None | Field(of=None)):  # such as a member of an enumeration
            return UNTRACED
    return None


def may_be_ruled_out(visit: Visit, call: Call) -> bool:
    known = dict(visit.known)
    tests = visit.outline.tests_at(call.location) if known else ()
    return any(not passes(it, known[it.variable]) for it in tests if it.variable in known)


def passes(test: Test, value: Origin) -> bool:
    """Whether it certainly does."""
    if not isinstance(value, Constant):
        return False
    if test.form == "truth":
        return bool(value.value) == test.holds
    return test.form == "among" and (value.value in test.values) == test.holds
