"""The text that a setting gives to a field, a parameter or a method, on a machine that sets nothing."""

import re
from collections.abc import Sequence

from conformance.languages.java.flow.values import Value
from conformance.languages.java.frameworks.framework import Sources
from conformance.languages.java.interpreter.annotations import Annotation
from conformance.languages.java.syntax.declarations import Class, Method, Variable
from conformance.model.composing import text_of
from conformance.model.origins import UNTRACED, Constant, Origin

_WITH_PLACEHOLDER = (
    "org.springframework.beans.factory.annotation.Value",
    "io.micronaut.context.annotation.Value",
)
_WITH_DEFAULT = (
    "org.eclipse.microprofile.config.inject.ConfigProperty",
    "io.micronaut.context.annotation.Property",
)
_BOUND_CLASS = "org.springframework.boot.context.properties.ConfigurationProperties"
_READERS = ("org.eclipse.microprofile.config.Config", "org.springframework.core.env.Environment")
_SMALLRYE = "io.smallrye.config"
_PLACEHOLDER = re.compile(r"\$\{([^:{}]+)(?::`?(.*?)`?)?\}([^{}]*)")
_MAX_PLACEHOLDERS = 10


def injected_setting(sources: Sources, variable: Variable, scope: Class) -> Origin | None:
    """None when it takes no setting. Untraced when the text is not known."""
    for name, node in sources.names.annotations(variable, scope):
        if name in _WITH_PLACEHOLDER:
            return _expanded(sources, Annotation(node, scope, sources.values).text("value"))
        if name in _WITH_DEFAULT:
            annotation = Annotation(node, scope, sources.values)
            key = annotation.text("name") or f"{scope.qualified}.{variable.name}"
            return configured(sources, key, annotation.text("defaultValue"))
    return None


def field_setting(sources: Sources, field: Variable, owner: Class) -> Origin | None:
    """As `injected_setting`, and for the fields of a class that is bound to a prefix."""
    for each in owner.enclosing():
        if node := sources.names.annotated(each, each).get(_BOUND_CLASS):
            annotation = Annotation(node, each, sources.values)
            key = f"{annotation.text('prefix') or annotation.text('value')}.{field.name}"
            if each is not owner:
                return UNTRACED  # its key depends on the field that holds it
            return configured(sources, key) if sources.project.sets(key) else None
    return injected_setting(sources, field, owner)


def mapped_setting(sources: Sources, method: Method) -> Origin:
    """What a method of a `@ConfigMapping` interface returns."""
    owner = method.owner
    marks = {**sources.names.annotated(owner, owner), **sources.names.annotated(method, owner)}

    def text(mark: str, attribute: str) -> object:
        node = marks.get(f"{_SMALLRYE}.{mark}")
        return Annotation(node, owner, sources.values).text(attribute) if node else None

    if not (prefix := text("ConfigMapping", "prefix")):
        return UNTRACED
    key = f"{prefix}.{text('WithName', 'value') or method.name}"
    return configured(sources, key, text("WithDefault", "value"))


def requested_setting(sources: Sources, receiver: Value, given: Sequence[Value]) -> Origin | None:
    """What a call such as `environment.getProperty(key, default)` returns. None for any other call."""
    if receiver.type.name not in _READERS or not given:
        return None
    return configured(sources, text_of(given[0].origin), text_of(given[1].origin) if given[1:] else None)


def configured(sources: Sources, key: object, default: object = None) -> Origin:
    if not isinstance(key, str):
        return UNTRACED
    return _expanded(sources, sources.project.text(key) if sources.project.sets(key) else default)


def _expanded(sources: Sources, text: object) -> Origin:
    for _ in range(_MAX_PLACEHOLDERS):
        if not isinstance(text, str):
            break
        if not (match := _PLACEHOLDER.fullmatch(text)):
            return Constant(text)
        start = sources.project.text(match[1]) if sources.project.sets(match[1]) else match[2]
        text = None if start is None else start + match[3]
    return UNTRACED
