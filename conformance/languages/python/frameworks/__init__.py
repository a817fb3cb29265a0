"""One module per framework: each models its library's classes for the interpreter."""

from functools import cache

from conformance.languages.python.flow import stdout, structured_logs
from conformance.languages.python.frameworks import (
    adk,
    arcade,
    entry_points,
    fastapi_mcp,
    fastmcp,
    fastmcp_extras,
    lowlevel,
    official,
    own_listings,
    pydantic_types,
)
from conformance.languages.python.frameworks import unfollowed as lost
from conformance.languages.python.interpreter.library import standard_library
from conformance.languages.python.interpreter.objects import Library


@cache
def full_library() -> Library:
    library = standard_library()
    library.include(pydantic_types.library)
    frameworks = (official, fastmcp, fastmcp_extras, lowlevel, arcade, adk, fastapi_mcp)
    for module in (*frameworks, entry_points, own_listings, lost, stdout, structured_logs):
        library.include(module.library.for_observer())
    return library
