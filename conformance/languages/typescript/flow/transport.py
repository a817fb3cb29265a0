"""How a server talks to its clients."""

from collections.abc import Collection

from conformance.languages.typescript.flow.code import ProjectCode
from conformance.model.facts import Transport


def transport_of(code: ProjectCode, connected: Collection[str] = ()) -> Transport:
    """`connected` has "stdio" or "http" for each transport that start-up takes while settings are unset."""
    return Transport(kind="stdio" if "stdio" in connected else "http", certain=len(set(connected)) == 1)
