"""Models of the parts of Python and of common libraries that servers use to build their listings."""

from conformance.languages.python.interpreter.library import (
    builtin,
    containers,
    documents,
    files,
    implicit,
    reflection,
    settings,
    text,
)
from conformance.languages.python.interpreter.objects import Library


def standard_library() -> Library:
    library = Library()
    for module in (builtin, containers, documents, files, implicit, reflection, settings, text):
        library.include(module.library)
    return library
