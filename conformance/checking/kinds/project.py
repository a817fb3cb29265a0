"""Checks on a project's files and manifest."""

from collections.abc import Iterable, Iterator
from typing import get_args

from conformance.checking.kinds.base import Kind, Observation, Scope, unknown_value
from conformance.model.facts import Failure, FailureCause, Problem, ProblemKind, Unknown
from conformance.model.subjects import Subject, file_subject, server_subject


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
            if problem.failure is None:
                yield _broken(problem)

    def observe_misuses(self, failures: Iterable[Failure]) -> Iterator[Observation]:
        """For a run without a `starts` rule, in which these still make a file invalid."""
        return (_broken(it.as_problem()) for it in failures if it.cause == "misuse")


def _broken(problem: Problem) -> Observation:
    subject = file_subject(problem.location.path)
    return Observation(subject, "fail", problem.kind, {"detail": problem.detail}, problem.location)


class Starts(Kind, frozen=True, tag="starts"):
    subjects = ("server",)
    cases = get_args(FailureCause)
    comparing_cases = ("duplicate",)
    placeholders = ("name", "owner", "similar")

    def observe(self, scope: Scope) -> Iterator[Observation]:
        subject = server_subject(scope.server)
        for failure in dict.fromkeys(scope.server.failures):
            yield _failed(subject, failure)
        if not scope.server.failures:
            yield Observation(subject, "pass")

    def observe_problems(self, problems: Iterable[Problem]) -> Iterator[Observation]:
        for problem in dict.fromkeys(problems):
            if problem.failure:
                yield _failed(file_subject(problem.location.path), problem.failure)


def _failed(subject: Subject, failure: Failure) -> Observation:
    similar = f" ({failure.name} → {failure.similar})" if failure.similar else ""
    values = {"name": failure.name, "owner": failure.owner, "similar": similar}
    return Observation(subject, "fail", failure.cause, values, failure.location)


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
