"""What the extension refuses as Quarkus builds the application."""

from collections.abc import Iterator, Sequence

from conformance.languages.java.frameworks.features import Feature
from conformance.languages.java.frameworks.framework import Sources
from conformance.languages.java.frameworks.injection import unsatisfied
from conformance.languages.java.frameworks.quarkus.bindings import SWITCH, Bindings, has_one_binding
from conformance.languages.java.frameworks.templates import variables_in
from conformance.languages.java.symbols.members import STRING
from conformance.languages.java.syntax.declarations import Variable
from conformance.model.facts import Failure


def refusals(sources: Sources, features: Sequence[Feature], version: str) -> Iterator[Failure]:
    """Of the annotated methods of classes that are sure to be beans."""
    taken: set[tuple[object, ...]] = set()
    for feature in features:
        yield from _refused_method(feature)
        name, file = feature.given_name(feature.annotation) or feature.method.name, feature.owner.file
        if Bindings(feature, version).is_refused():
            place = file.span(feature.method.identifier)
            yield Failure(cause="server-bindings", location=place, owner=feature.method.name, name=SWITCH)
        servers = [""] if has_one_binding(version) else feature.servers()
        # With no build, two files may be two programs.
        program = None if sources.project.steps.compiles(file.source) else file
        keys = {(feature.kind, name, server, program) for server in servers}
        if isinstance(name, str) and not keys.isdisjoint(taken):
            place = feature.annotation.place("name") or feature.annotation.span
            yield Failure(cause="duplicate", location=place, name=name)
        taken |= keys
    yield from unsatisfied(sources, dict.fromkeys(each.owner for each in features))


def _refused_method(feature: Feature) -> Iterator[Failure]:
    method, file = feature.method, feature.owner.file
    place = file.span(method.identifier)
    for keyword in sorted(method.keywords & {"private", "static"}):
        yield Failure(cause="modifier", location=place, owner=method.name, name=keyword)
    if method.node.of_kind("void_type"):
        yield Failure(cause="void-handler", location=place, owner=method.name)
    for parameter in method.parameters if feature.kind != "Tool" else ():
        held, place = feature.type_of(parameter), file.span(parameter.identifier)
        if not feature.is_never_injected(held):
            continue
        if feature.kind == "Prompt" and held != STRING:
            yield Failure(cause="prompt-argument", location=place, owner=method.name, name=parameter.name)
        elif feature.kind != "Prompt" and (held != STRING or not _may_be_a_variable(feature, parameter)):
            yield Failure(cause="not-a-variable", location=place, owner=method.name, name=parameter.name)


def _may_be_a_variable(feature: Feature, parameter: Variable) -> bool:
    uri = feature.annotation.text("uriTemplate") if feature.kind == "ResourceTemplate" else ""
    name = feature.argument_name(feature.mark(parameter, feature.argument_annotation())) or parameter.name
    return not isinstance(uri, str) or not isinstance(name, str) or name in variables_in(uri)
