"""The text that a field or a parameter is given when its setting is left unset."""

import re

from conformance.extract.java.annotations import Annotation
from conformance.extract.java.declarations import Class, Variable
from conformance.extract.java.framework import Sources

_WITH_PLACEHOLDER = (
    "org.springframework.beans.factory.annotation.Value",
    "io.micronaut.context.annotation.Value",
)
_WITH_DEFAULT = (
    "org.eclipse.microprofile.config.inject.ConfigProperty",
    "io.micronaut.context.annotation.Property",
)
_PLACEHOLDER = re.compile(r"\$\{([^:{}]+):`?(.*?)`?\}([^{}]*)")


def injected_texts(sources: Sources, variable: Variable, scope: Class) -> tuple[str, ...] | None:
    """None when it takes no setting. Empty when the application sets it, or the default is not known."""
    for name, node in sources.names.annotations(variable, scope):
        if name in _WITH_PLACEHOLDER:
            text = Annotation(node, scope, sources.values).text("value")
        elif name in _WITH_DEFAULT:
            annotation = Annotation(node, scope, sources.values)
            key = annotation.text("name") or f"{scope.qualified}.{variable.name}"
            if not isinstance(key, str) or sources.project.sets(key):
                return ()
            text = annotation.text("defaultValue")
        else:
            continue
        while isinstance(text, str) and (match := _PLACEHOLDER.fullmatch(text)):
            text = None if sources.project.sets(match[1]) else match[2] + match[3]
        return (text,) if isinstance(text, str) else ()
    return None
