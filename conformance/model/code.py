"""What a server's code does, as one small summary for each function, in the same shape for every language."""

from re import Pattern
from typing import Literal, Protocol

from msgspec import Struct

from conformance.model.origins import UNTRACED, Origin
from conformance.model.outlines import Outline
from conformance.model.spans import Span

CallKind = Literal[
    "project",  # the callee is the key of a function
    "external",  # it is a resolved dotted name: java.nio.file.Files.readString, java.io.FileReader.new
    "unresolved",  # the receiver's type is not known: it is the bare name of the method
]
Effect = Literal[
    "reads",
    "writes",
    "deletes",
    "runs-sql",
    "starts-process",
    "evaluates",
    "blocks",
    "prints",
    "shares-input",  # a child process inherits standard input
    "shares-output",
]


class Passed(Struct, frozen=True):
    """An argument of a call."""

    value: Origin = UNTRACED
    type: str = ""  # a resolved dotted name, if it is known
    name: str = ""  # the parameter that takes it in a project's function; else its keyword, if it has one


class Call(Struct, frozen=True):
    """Written, or made by the language: a constructor, a context manager, the body of a thread."""

    kind: CallKind
    callee: str
    location: Span
    arguments: tuple[Passed, ...] = ()
    receiver: Origin | None = None
    conditional: bool = False  # in a branch or an exception handler
    earlier: bool = False  # not made here: the callee ran before, and set a variable that is read here
    # Beside those that the library table gives the callee, the effects that depend on arguments or settings.
    effects: tuple[Effect, ...] = ()
    possible_effects: tuple[Effect, ...] = ()
    constructs: bool = False  # its result is a new object, which holds what the callee stores
    validates: bool = False  # what the callee returns takes the place of what it was given
    contained: tuple[Effect, ...] = ()  # the callee's that go no further, as under a redirected stream


class Check(Struct, frozen=True):
    """A value that a condition, an assertion or a switch looks at."""

    test: Literal[
        "truth",  # also its order, or whether it is null
        "equals",
        "among",  # whether it is in a collection
        "contains",  # whether something is in it
        "declared",  # its type or an annotation restricts it, with all its parts
    ]
    value: Origin
    location: Span


class Branch(Struct, frozen=True):
    """Code that runs only if a value is one of some options, or only if it is none of them."""

    region: Span
    value: Origin
    options: Origin  # a collection
    matches: bool = True


class Store(Struct, frozen=True):
    """An assignment to a variable that outlives the call."""

    key: str  # as in origins.Field
    value: Origin


class Lookup(Struct, frozen=True):
    """A map is asked for a constant key, and raises if it has none."""

    of: Origin
    key: str
    location: Span


class Summary(Struct, frozen=True):
    """What one function does by itself. It is plain data, and can be stored."""

    calls: tuple[Call, ...] = ()
    result: Origin = UNTRACED
    checks: tuple[Check, ...] = ()
    stores: tuple[Store, ...] = ()
    branches: tuple[Branch, ...] = ()
    parameters: tuple[str, ...] = ()  # in order, without the receiver
    edits_in_place: bool = False  # it sets or deletes a part of something, which `stores` may not show
    assumes_start_up: bool = False  # a constant in it is what start-up left in a variable, which may change
    lookups: tuple[Lookup, ...] = ()


class Function(Struct, frozen=True, kw_only=True):
    """A language may give one written function several keys, when its callers give it different types."""

    name: str  # for people: Catalogue.find
    unit: str
    location: Span


class Unit(Struct, frozen=True, kw_only=True):
    """A class, or a module."""

    name: str
    location: Span
    adapter: bool = False  # it declares a primitive
    initialisers: tuple[str, ...] = ()  # the functions that run when it is loaded or built


class Entry(Struct, frozen=True):
    """A function that runs without a handler calling it."""

    function: str
    role: Literal[
        "start-up",  # it runs on the way to serving
        "command",  # so does this one, but a branch of it may be the help, or an error's way out
        "other",  # it may run
    ]


class Code(Protocol):
    """Answers on demand, since most rules look at little of a large project.

    An answer does not depend on what was asked before, but for the spelling of keys.
    """

    @property
    def adapters(self) -> tuple[str, ...]:
        """Keys of units, in a stable order."""

    @property
    def entries(self) -> tuple[Entry, ...]: ...

    def unit(self, key: str) -> Unit: ...

    def function(self, key: str) -> Function | None:
        """None for a handler whose code is not at hand."""

    def summary(self, key: str) -> Summary: ...

    def bare_calls(self, key: str) -> tuple[Call, ...]:
        """The summary's calls, where that is cheaper without their values and whether they are conditional.

        What they call, the types that they are given and whether they print can be relied on.
        """

    def stored_keys(self, key: str) -> set[str]:
        """The keys of the summary's stores, and perhaps others, where that is cheaper."""

    def outline(self, key: str) -> Outline: ...

    def declared(self) -> tuple[str, ...] | None:
        """Every function, reached or not. None in a language whose functions cannot all be listed."""

    def may_hold(self, text: Pattern[str]) -> bool:
        """False when no constant or setting has a match, which spares a walk that could find nothing."""

    def may_have(self, effect: Effect) -> bool:
        """False when no function can have it, which spares a walk too."""


class StoredCode(Struct, frozen=True):
    """Code whose summaries are all at hand."""

    units: dict[str, Unit] = {}
    functions: dict[str, Function] = {}
    summaries: dict[str, Summary] = {}
    entries: tuple[Entry, ...] = ()
    is_whole: bool = False
    outlines: dict[str, Outline] = {}

    @property
    def adapters(self) -> tuple[str, ...]:
        return tuple(key for key, unit in self.units.items() if unit.adapter)

    def unit(self, key: str) -> Unit:
        return self.units[key]

    def function(self, key: str) -> Function | None:
        return self.functions.get(key)

    def summary(self, key: str) -> Summary:
        return self.summaries[key]

    def bare_calls(self, key: str) -> tuple[Call, ...]:
        return self.summary(key).calls

    def stored_keys(self, key: str) -> set[str]:
        return {it.key for it in self.summary(key).stores}

    def outline(self, key: str) -> Outline:
        return self.outlines.get(key, Outline())

    def declared(self) -> tuple[str, ...] | None:
        return tuple(self.functions) if self.is_whole else None

    def may_hold(self, text: Pattern[str]) -> bool:
        return True

    def may_have(self, effect: Effect) -> bool:
        return True
