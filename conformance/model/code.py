"""What the code does: who declares, and who calls whom."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from conformance.model.spans import Span

CallKind = Literal[
    "project",  # callee is a key of Code.functions
    "external",  # callee is a resolved dotted name: java.nio.file.Files.readString, java.io.FileReader.new
    "unresolved",  # the receiver's type is not known: callee is the bare method name
]

StdoutUse = Literal[
    "",
    "written",
    "perhaps",  # written under a switch, or a condition that cannot be decided
    "diverted",  # whatever the callee prints goes elsewhere
]


class Call(Struct, frozen=True):
    """Reading another unit's variable counts as a call to that unit's initialiser."""

    kind: CallKind
    callee: str
    location: Span
    argument_types: tuple[str, ...] = ()  # resolved dotted names; "" where not known
    texts: tuple[str, ...] = ()  # constant strings among the arguments, or in a path that they name
    stdout: StdoutUse = ""


class Function(Struct, frozen=True, kw_only=True):
    name: str  # for people: Catalogue.find
    unit: str  # key in Code.units
    location: Span
    calls: Iterable[Call]  # may be resolved on first use, which adds the callees to Code
    initialiser: bool = False  # runs when its unit is loaded or built


class Unit(Struct, frozen=True, kw_only=True):
    """A Java class, a Python module or a Python class."""

    name: str
    location: Span
    adapter: bool  # it declares a primitive


class Code(Struct, frozen=True):
    """Holds the adapters' handlers and initialisers, the callees of every function whose calls were
    read, and the initialisers of all their units. Adapters come in a stable order."""

    units: dict[str, Unit] = {}
    functions: dict[str, Function] = {}
    whole: Iterable["Code"] = ()  # at most one, read on first use: also what no adapter reaches

    def every_function(self) -> dict[str, Function]:
        """All that can be reached. It is dear on a large project, so a walk that can stop early is better."""
        read = 0
        while unread := list(self.functions.values())[read:]:
            read += len(unread)
            for function in unread:
                tuple(function.calls)
        return self.functions
