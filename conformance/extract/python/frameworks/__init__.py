"""One module per framework: each models its library's classes for the evaluator."""

from functools import cache

from conformance.extract.python.evaluator.objects import Library
from conformance.extract.python.frameworks import fastmcp, lost, lowlevel, official
from conformance.extract.python.library import standard_library


@cache
def full_library() -> Library:
    library = standard_library()
    for module in (official, fastmcp, lowlevel, lost):
        library.include(module.library)
    return library
