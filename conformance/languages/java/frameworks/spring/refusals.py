"""What Spring AI refuses as the application starts."""

import re
from collections.abc import Iterator

from conformance.languages.java.frameworks.features import Feature
from conformance.languages.java.frameworks.framework import Sources
from conformance.languages.java.frameworks.injection import unsatisfied
from conformance.languages.java.frameworks.spring.beans import Wiring, conditional, is_scanned
from conformance.languages.java.symbols.members import STRING
from conformance.languages.java.syntax.declarations import Class
from conformance.model.facts import Failure

_NEVER_A_TOOL = re.compile(r"(?:java|jakarta|lombok)\..*|org\.spring.*(?<!\.Tool)")


def refused_result(feature: Feature) -> Iterator[Failure]:
    """A synchronous server takes a text, a list or one of the SDK's types from a prompt or a resource."""
    result, method = feature.result_type(), feature.method
    own = feature.names.classes.get(result.name)
    is_data = not feature.names.library_supertypes(own) if own else feature.is_never_injected(result)
    if feature.kind != "Tool" and is_data and result != STRING and not result.name.endswith("List"):
        place = feature.owner.file.span(method.identifier)
        yield Failure(cause="return-type", location=place, owner=method.name, name=result.simple_name)


def refused_providers(
    sources: Sources, wiring: Wiring, tools: list[Feature], *, takes_any: bool
) -> Iterator[Failure]:
    """`takes_any`: before 1.0, a provider took an object with no tool."""
    for place, classes in wiring.providers:
        taken = set()
        for tool in (each for each in tools if each.owner in classes):
            name = tool.given_name(tool.annotation) or tool.method.name
            if isinstance(name, str) and name in taken:
                yield Failure(cause="duplicate", location=tool.annotation.span, name=name)
            taken.add(name)
        for owner in classes:
            if not takes_any and _has_no_tool(sources, owner):
                yield Failure(cause="no-tool", location=place, owner=owner.name)


def _has_no_tool(sources: Sources, owner: Class) -> bool:
    names = sources.names
    if owner.abstract or names.library_supertypes(owner):
        return False
    return all(
        not each.file.problem
        and all(_NEVER_A_TOOL.fullmatch(mark) for it in each.methods for mark in names.annotated(it, each))
        for each in (*names.lineage(owner), *names.subclasses(owner))
    )


def missing_beans(sources: Sources) -> Iterator[Failure]:
    if not sources.project.sets("spring.main.lazy-initialization"):
        beans = (it for it in sources.classes if is_scanned(sources, it) and not conditional(sources, it, it))
        yield from unsatisfied(sources, beans)
