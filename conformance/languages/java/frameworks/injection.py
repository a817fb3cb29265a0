"""Injection points that ask for a class of the project which nothing makes a bean."""

from collections.abc import Iterable, Iterator

from conformance.languages.java.frameworks.framework import Sources
from conformance.languages.java.symbols.usage import nodes_near
from conformance.languages.java.syntax.declarations import Class, Variable, dotted
from conformance.model.facts import Failure

_INJECTS = {"jakarta.inject.Inject", "org.springframework.beans.factory.annotation.Autowired"}
_OTHER_BEAN_SOURCES = ("ImportResource", "includeFilters", "BeanDefinition", "registerBean", "BuildStep")


def unsatisfied(sources: Sources, beans: Iterable[Class]) -> Iterator[Failure]:
    for owner in beans:
        for point in _points(sources, owner):
            wanted = sources.names.classes.get(sources.names.type_of(point, owner).name)
            if wanted and _is_never_a_bean(sources, wanted) and not _has_marked_member(wanted):
                place = owner.file.span(point.identifier)
                yield Failure(cause="no-bean", location=place, owner=owner.name, name=wanted.name)


def _points(sources: Sources, owner: Class) -> Iterator[Variable]:
    """Only the plain ones: a qualifier or an option may make another optional."""
    for field in owner.fields.values():
        marks = sources.names.annotated(field, owner)
        if len(marks) == 1 and marks.keys() <= _INJECTS and "static" not in field.keywords:
            yield from (field for node in marks.values() if not node.inside("arguments"))
    if len(owner.constructors) == 1 and "lombok" not in owner.file.source.text:
        only = owner.constructors[0]
        if not any(it.inside("arguments") for it in only.annotations) and not sources.names.is_built(owner):
            yield from (each for each in only.parameters if not each.annotations)


def _has_marked_member(owner: Class) -> bool:
    """Quarkus makes a bean of such a class. The annotations of Spring's tools do not."""
    parameters = (each for method in owner.methods for each in method.parameters)
    members = (*owner.fields.values(), *owner.methods, *owner.constructors, *parameters)
    is_spring = any(name.startswith("org.spring") for name in owner.file.imports.values())
    return not is_spring and any(each.annotations for each in members)


def _is_never_a_bean(sources: Sources, wanted: Class) -> bool:
    names = sources.names
    if wanted.annotations or wanted.kind != "class" or wanted.abstract or wanted.supertypes:
        return False
    if names.subclasses(wanted) or wanted.file not in sources.files:
        return False
    for file in names.files:
        if file.problem or any(word in file.source.text for word in _OTHER_BEAN_SOURCES):
            return False
        for node in nodes_near([file], wanted.name):
            makes = node.kind in ("method_declaration", "object_creation_expression") or (
                node.kind in ("class_literal", "method_reference") and file is not wanted.file
            )
            if makes and dotted(node.get("type") or node.children[0]).rpartition(".")[2] == wanted.name:
                return False
    return not sources.project.steps.may_supply(wanted.name)
