"""The rows of a library table on child processes, on requests and on listening."""

from conformance.languages.printing import Selector
from conformance.model.patterns import Patterns
from conformance.source.records import Record


class Child(Record, frozen=True):
    """Calls that give a child process our own standard streams, unless an argument says otherwise."""

    names: Patterns
    input_unless: tuple[Selector, ...] | None = None  # left out: it never gets our input
    output_unless: tuple[Selector, ...] | None = None
    command: tuple[Selector, ...] = ()


class Request(Record, frozen=True):
    """Calls that are told which HTTP method to use."""

    names: Patterns
    method: tuple[Selector, ...]


class Listener(Record, frozen=True):
    """Calls that are told which address to listen on."""

    names: Patterns
    host: tuple[Selector, ...]


class Network(Record, frozen=True):
    requests: tuple[Request, ...] = ()
    listeners: tuple[Listener, ...] = ()
    host_settings: tuple[str, ...] = ()
    authentication: Patterns = ()  # names in the code that show that callers are checked
    authentication_artifacts: tuple[str, ...] = ()  # words in a build file that do
