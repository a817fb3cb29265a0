"""Checks on a project's files and manifest."""

from collections.abc import Iterable, Iterator
from typing import get_args

from conformance.checking.kinds.base import Kind, Observation, Scope, unknown_value
from conformance.model.facts import Problem, ProblemKind, Unknown
from conformance.model.subjects import file_subject, server_subject


class Parses(Kind, frozen=True, tag="parses"):
    subjects = ("file",)
    cases = get_args(ProblemKind)
    placeholders = ("detail",)

    def observe(self, scope: Scope) -> Iterator[Observation]:
        broken = {problem.location.path for problem in scope.server.problems}
        for path in scope.server.sources:
            if path not in broken:
                yield Observation(file_subject(path), "pass")
        yield from self.observe_problems(scope.server.problems)

    def observe_problems(self, problems: Iterable[Problem]) -> Iterator[Observation]:
        for problem in dict.fromkeys(problems):
            subject = file_subject(problem.location.path)
            yield Observation(subject, "fail", problem.kind, {"detail": problem.detail}, problem.location)


class DependencyDeclared(Kind, frozen=True, tag="dependency-declared"):
    subjects = ("server",)
    cases = ("no-manifest",)
    placeholders = ("dependency",)

    def observe(self, scope: Scope) -> Iterator[Observation]:
        subject, requirement = server_subject(scope.server), scope.server.requirement
        if isinstance(requirement.declared, Unknown):
            yield unknown_value(subject, requirement.declared, requirement.manifest)
        elif requirement.declared:
            yield Observation(subject, "pass")
        else:
            case = "" if requirement.manifest else "no-manifest"
            values = {"dependency": requirement.expected}
            yield Observation(subject, "fail", case, values, requirement.manifest)
