"""Models of the parts of Python and of common libraries that servers use to build their listings."""

from conformance.languages.python.interpreter.library import (
    builtin,
    combining,
    containers,
    documents,
    files,
    implicit,
    records,
    reflection,
    settings,
    text,
)
from conformance.languages.python.interpreter.objects import Library


def standard_library() -> Library:
    library = Library()
    for module in (
        builtin,
        combining,
        records,
        containers,
        documents,
        files,
        implicit,
        reflection,
        settings,
        text,
    ):
        library.include(module.library)
    return library
