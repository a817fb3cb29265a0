"""One module per framework: each models its library's classes for the evaluator."""

from functools import cache

from conformance.extract.python.evaluator.objects import Library
from conformance.extract.python.frameworks import (
    adk,
    arcade,
    fastapi_mcp,
    fastmcp,
    fastmcp_extras,
    lost,
    lowlevel,
    official,
    stdout,
    structured_logs,
)
from conformance.extract.python.library import standard_library


@cache
def full_library() -> Library:
    library = standard_library()
    frameworks = (official, fastmcp, fastmcp_extras, lowlevel, arcade, adk, fastapi_mcp)
    for module in (*frameworks, lost, stdout, structured_logs):
        library.include(module.library)
    return library
