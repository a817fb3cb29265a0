"""Checks that no two primitives of one server answer to the same name."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from conformance.checking.kinds.base import Gap, Kind, Observation, Scope, quoted, undecided, unknown_value
from conformance.model import subjects
from conformance.model.facts import Primitive, Unknown

_MOST_PLACES = 3  # were each namesake to list all the others, reports would grow with the square


class UniqueName(Kind, frozen=True, tag="unique-name"):
    """Every one of the namesakes is accused: which of them is served depends on the framework."""

    subjects = ("tool", "prompt")
    comparing_cases = ("", "conditional")
    placeholders = ("value", "others")

    def observe(self, scope: Scope) -> Iterator[Observation]:
        declared: Sequence[tuple[subjects.Subject, Primitive]] = (
            subjects.tools(scope.server) if scope.subject == "tool" else subjects.prompts(scope.server)
        )
        live = [(subject, primitive) for subject, primitive in declared if primitive.presence != "off"]
        declarations = Counter(primitive.name for _, primitive in live)
        certain = defaultdict(list)
        for _, primitive in live:
            if primitive.presence != "conditional":
                certain[primitive.name].append(primitive)
        for subject, primitive in live:
            if isinstance(primitive.name, Unknown):
                yield unknown_value(subject, primitive.name)
                continue
            if primitive.presence != "conditional" and len(certain[primitive.name]) > 1:
                places = _other_places(primitive, certain[primitive.name])
                values = {"value": quoted(primitive.name), "others": places}
                yield Observation(subject, "fail", values=values, gap=Gap(subject.kind, primitive.name, ""))
            elif primitive.presence == "conditional" and declarations[primitive.name] > 1:
                yield undecided(subject, "conditional", quoted(primitive.name))
            else:
                yield Observation(subject, "pass")


def _other_places(primitive: Primitive, namesakes: list[Primitive]) -> str:
    others = [each.location for each in namesakes[: _MOST_PLACES + 1] if each is not primitive][:_MOST_PLACES]
    left = len(namesakes) - 1 - len(others)
    return ", ".join(f"{place.path}:{place.line}" for place in others) + (f" (+{left})" if left else "")
