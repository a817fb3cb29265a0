"""Checks that no two primitives of one server answer to the same name."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from conformance.checking.kinds.base import Kind, Observation, Scope, quoted, undecided, unknown_value
from conformance.model import subjects
from conformance.model.facts import Primitive, Unknown


class UniqueName(Kind, frozen=True, tag="unique-name"):
    """Every one of the namesakes is accused: which of them is served depends on the framework."""

    subjects = ("tool", "prompt")
    placeholders = ("value", "others")

    def observe(self, scope: Scope) -> Iterator[Observation]:
        declared: Sequence[tuple[subjects.Subject, Primitive]] = (
            subjects.tools(scope.server) if scope.subject == "tool" else subjects.prompts(scope.server)
        )
        live = [(subject, primitive) for subject, primitive in declared if primitive.presence != "off"]
        by_name = defaultdict(list)
        for _, primitive in live:
            by_name[primitive.name].append(primitive)
        for subject, primitive in live:
            if isinstance(primitive.name, Unknown):
                yield unknown_value(subject, primitive.name)
                continue
            namesakes = by_name[primitive.name]
            certain = [each for each in namesakes if each.presence != "conditional"]
            if primitive.presence != "conditional" and len(certain) > 1:
                others = (each.location for each in certain if each is not primitive)
                places = ", ".join(f"{place.path}:{place.line}" for place in others)
                yield Observation(subject, "fail", values={"value": quoted(primitive.name), "others": places})
            elif primitive.presence == "conditional" and len(namesakes) > 1:
                yield undecided(subject, "conditional", quoted(primitive.name))
            else:
                yield Observation(subject, "pass")
