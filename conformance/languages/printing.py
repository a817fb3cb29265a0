"""The rows of a library table that say which calls print, when that depends on arguments or settings."""

from typing import Literal

from msgspec import field

from conformance.model.patterns import Patterns
from conformance.source.records import Record

# An argument: its position among those without a keyword, its keyword, "this", or "*" for all but "this".
Selector = int | str
StdoutUse = Literal["", "written", "perhaps"]  # perhaps: under a switch, or a condition that is not decided


class Printer(Record, frozen=True):
    """Calls that write to standard output. Each selector list names one argument."""

    names: Patterns
    stream: tuple[Selector, ...] = ()  # gives it another stream, or a console
    to_stderr: tuple[Selector, ...] = ()  # a switch, which counts when no stream is given
    quiet: tuple[Selector, ...] = ()  # a switch that silences it in any case
    needs: tuple[Selector, ...] = ()  # it prints only when this is given
    handlers: tuple[Selector, ...] = ()  # it prints only when these log settings name standard output
    descriptor: tuple[Selector, ...] = ()  # it prints only when this is the descriptor of standard output
    opens: tuple[Selector, ...] = ()  # it makes a stream of this descriptor or path, which may be written to
    later_if: tuple[Selector, ...] = ()  # when this is true it prints later, perhaps to a diverted stream


class Console(Printer, frozen=True, kw_only=True):
    """Calls that make an object which keeps its stream."""

    type: str
    capture: str  # under this context manager, it prints nothing


class Taker(Record, frozen=True):
    """What other calls do with a stream that they are handed."""

    names: Patterns
    writes: bool


class Streams(Record, frozen=True):
    stdout: tuple[str, ...] = ()
    stdout_in_settings: tuple[str, ...] = ()
    destinations: tuple[str, ...] = ()  # keywords: any call writes to the stream that it gets there
    descriptors: tuple[int | str, ...] = ()  # its number, its paths, and the calls that give the number
    wrappers: Patterns = ()  # they make a writer round the stream that they are handed
    console: Console | None = None
    printers: tuple[Printer, ...] = ()
    takers: tuple[Taker, ...] = ()  # the first row that names the callee


class LogSetup(Record, frozen=True):
    """Calls that tell the loggers where to write. An argument is its position and its keyword."""

    names: tuple[str, ...]
    factory: tuple[int, str]
    filter: tuple[int, str]
    printing_factories: Patterns  # unless they are given a stream
    other_factories: Patterns


class Logging(Record, frozen=True):
    """Loggers that write to standard output until they are told otherwise."""

    loggers: Patterns = ()
    levels: frozenset[str] = frozenset()  # the methods that are shown by default
    verbose_levels: frozenset[str] = frozenset()
    annotations: dict[str, str] = field(default_factory=dict)  # each gives its class a logger of that type
    silencers: dict[str, str] = field(default_factory=dict)  # settings, with the value that does it
    other_settings: tuple[str, ...] = ()  # they bring in settings that are not read
    backends: tuple[str, ...] = ()  # a build that names one may have replaced it
    setup: LogSetup | None = None
