"""Checks that a URI's variables meet its handler's parameters."""

from collections.abc import Iterator

from conformance.checking.kinds.base import Kind, Observation, Scope, all_quoted, unknown_value
from conformance.model.facts import Binding, Unknown
from conformance.model.subjects import resources


class UriBinding(Kind, frozen=True, tag="uri-binding"):
    subjects = ("resource",)
    cases = ("invalid", "no-variable", "fixed", "variables", "parameters")
    placeholders = ("variables", "parameters", "expressions")

    def observe(self, scope: Scope) -> Iterator[Observation]:
        for subject, resource in resources(scope.server):
            binding = resource.binding
            location = resource.uri_slot.span if resource.uri_slot else None
            if isinstance(binding, Unknown):
                # Only a handler can disagree with a fixed URI.
                if resource.is_template or resource.handler or isinstance(resource.uri, Unknown):
                    yield unknown_value(subject, binding, location)
            elif (case := _fault(binding, resource.is_template)) is not None:
                values = {
                    "variables": _joined(binding.unmatched_variables),
                    "parameters": _joined(binding.unmatched_parameters or binding.parameters),
                    "expressions": _joined(binding.invalid_expressions),
                }
                yield Observation(subject, "fail", case, values, location)
            elif resource.is_template:
                yield Observation(subject, "pass")


def _fault(binding: Binding, is_template: bool) -> str | None:
    if binding.invalid_expressions and (is_template or binding.parameters):
        return "invalid"
    if not is_template:
        return "fixed" if binding.parameters else None
    if not binding.variables:
        return "no-variable"
    if binding.unmatched_variables:
        return "" if binding.unmatched_parameters else "variables"
    return "parameters" if binding.unmatched_parameters else None


def _joined(names: tuple[str, ...]) -> str:
    return all_quoted(names)
