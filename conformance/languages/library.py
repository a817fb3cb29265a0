"""What is known of a language's libraries, whose code is not read. Each language has one table of it."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

from msgspec import field

from conformance.languages.acting import Child, Network
from conformance.languages.printing import Logging, Selector, Streams
from conformance.languages.shipping import Shipping
from conformance.languages.sinks import Sanitiser, Sink, Use
from conformance.model.code import Call, Effect
from conformance.model.origins import Constant, Origin
from conformance.model.patterns import Patterns, matches
from conformance.source.records import Record, load_record


def selected(call: Call, selectors: tuple[Selector, ...]) -> list[Origin]:
    """The values that a call to a library gives there, in the order of the selectors."""
    positional = [each.value for each in call.arguments if not each.name]
    found: list[Origin] = []
    for selector in selectors:
        if isinstance(selector, int):
            found += positional[selector : selector + 1]
        elif selector == "this":
            found += [] if call.receiver is None else [call.receiver]
        else:
            found += (each.value for each in call.arguments if selector in ("*", each.name))
    return found


class Carrier(Record, frozen=True):
    """Calls whose result holds the text of some of their arguments."""

    names: Patterns
    of: tuple[Selector, ...]
    # False: it is one of them, perhaps trimmed or wrapped. Else they are put together, as text or as a path.
    joins: bool = False
    as_path: bool = False
    stays_under: bool = False  # in that path, a later part that is absolute does not start anew
    picks: Literal["by-key", "by-method"] | None = None  # of the first, the part that the call names
    in_part: bool = False  # some of the text may be cut or replaced: how the result starts is not known


class Callee(Record, frozen=True):
    """Calls that do something outside the program. Several rows may name one callee."""

    names: Patterns
    first_argument: Patterns = ()  # if given, the row holds only with a first argument of such a type
    on: Literal["file", "classpath", "sql", "http", "process"] | None = None  # if given, it loads data
    effects: tuple[Effect, ...] = ()
    by_method: dict[Effect, str] = field(default_factory=dict)  # more, where the method fits the pattern
    mode: tuple[Selector, ...] = ()  # it reads, unless a mode such as "w" or "rw" is given there
    target: tuple[Selector, ...] = ()  # the command, the query or the paths
    shell: bool | str = False  # whether a shell reads the command, or the keyword that asks for one

    def holds_for(self, call: Call) -> bool:
        if not matches(call.callee, self.names):
            return False
        return not self.first_argument or any(
            matches(each.type, self.first_argument) for each in call.arguments[:1]
        )

    def effects_of(self, call: Call) -> Iterator[Effect]:
        yield from self.effects
        method = call.callee.rpartition(".")[2]
        yield from (effect for effect, pattern in self.by_method.items() if matches(method, (pattern,)))
        match selected(call, self.mode):
            case [] if self.mode:
                yield "reads"
            case [Constant(str(mode))]:  # "r:xz" names a compression
                yield "writes" if re.match(r"\w*[wax+]", mode) else "reads"

    def as_sink(self) -> Sink | None:
        use: Use
        if self.shell is True or "starts-process" in self.effects:
            use = "shell" if self.shell is True else "command"
        elif "runs-sql" in self.effects or "evaluates" in self.effects:
            use = "sql" if "runs-sql" in self.effects else "code"
        elif self.on == "file":
            use = "path"
        else:
            return None
        keyword = self.shell if isinstance(self.shell, str) else ""
        sink = Sink(self.names, self.target, use=use, first_argument=self.first_argument, shell=keyword)
        return sink if self.target else None

    def uses_shell(self, call: Call) -> bool:
        """Whether it certainly does."""
        if isinstance(self.shell, bool):
            return self.shell
        return any(isinstance(it, Constant) and it.value for it in selected(call, (self.shell,)))


class Parsers(Record, frozen=True):
    """Calls that read a stream which was opened elsewhere."""

    names: Patterns = ()
    first_argument: Patterns = ()  # if given, they read a stream only with a first argument of such a type
    in_memory: Patterns = ()  # calls that make a stream of what is already in memory

    def reads_stream(self, call: Call) -> bool:
        if call.kind != "external" or not matches(call.callee, self.names):
            return False
        return Callee(names=self.names, first_argument=self.first_argument).holds_for(call)


class Plain(Record, frozen=True):
    """Calls that change nothing but a log, and fail on no ordinary value."""

    wrappers: Patterns = ()  # the result is made of the arguments alone
    respellers: Patterns = ()  # it is the receiver's text, trimmed, filled in or in another case
    readers: Patterns = ()  # the others
    loaders: Patterns = ()  # they find, read or parse a file, so they may refuse what they are given


class Library(Record, frozen=True, dict=True):
    standard_modules: frozenset[str] = frozenset()  # top-level names
    inert_libraries: Patterns = ()  # they load no data beyond what `callees` says
    # Bare names of methods, for a receiver whose type is not known:
    unmistakable_methods: Patterns = ()  # they very likely load data
    storage_methods: Patterns = ()  # they may
    value_methods: Patterns = ()  # they belong to strings and collections
    callees: tuple[Callee, ...] = ()
    parsers: Parsers = field(default_factory=Parsers)
    plain: Plain = field(default_factory=Plain)
    carriers: tuple[Carrier, ...] = ()
    sinks: tuple[Sink, ...] = ()  # beside the targets of `callees`
    sanitisers: tuple[Sanitiser, ...] = ()  # for a call's result, the first row that names it counts
    children: tuple[Child, ...] = ()
    network: Network = field(default_factory=Network)
    shipping: Shipping = field(default_factory=Shipping)
    streams: Streams = field(default_factory=Streams)
    logging: Logging = field(default_factory=Logging)

    def rows(self, call: Call) -> list[Callee]:
        if call.kind != "external":
            return []
        if call.callee not in self._naming:
            self._naming[call.callee] = [it for it in self.callees if matches(call.callee, it.names)]
        return [each for each in self._naming[call.callee] if each.holds_for(call)]

    @cached_property
    def _naming(self) -> dict[str, list[Callee]]:
        return {}

    def effects(self, call: Call) -> frozenset[Effect]:
        """Those that the table makes certain. The call itself lists those that its language worked out."""
        return frozenset(effect for each in self.rows(call) for effect in each.effects_of(call))

    def carrier(self, call: Call) -> Carrier | None:
        """The first row that names the callee."""
        return next((each for each in self.carriers if matches(call.callee, each.names)), None)


@cache
def library_of(language: str) -> Library:
    return load_record(Path(__file__).with_name(language) / "library.toml", Library)


@cache
def libraries() -> tuple[Library, ...]:
    """Of every language, without importing any."""
    return tuple(library_of(it.parent.name) for it in sorted(Path(__file__).parent.glob("*/library.toml")))
