"""Models of the parts of Python and of common libraries that servers use to build their listings."""

from conformance.extract.python.evaluator.objects import Library
from conformance.extract.python.library import builtin, containers, files, reflection, settings, text


def standard_library() -> Library:
    library = Library()
    for module in (builtin, containers, files, reflection, settings, text):
        library.include(module.library)
    return library
