"""Which library calls write to standard output, given their arguments."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from conformance.languages.library import library_of
from conformance.languages.printing import Printer, Selector, StdoutUse
from conformance.languages.python.interpreter.values import (
    CONTAINERS,
    OPAQUE,
    External,
    Opaque,
    Value,
    either,
    options_of,
)
from conformance.model.patterns import matches

Keywords = Mapping[str, Value]
_Given = dict[Selector, Value]

_STREAMS = library_of("python").streams
assert _STREAMS.console
_CONSOLE = _STREAMS.console
CONSOLE_MAKERS, CAPTURE = _CONSOLE.names, _CONSOLE.capture


def console(keywords: Keywords) -> External:
    """A console, made from the stream that it writes to."""
    return External(_CONSOLE.type, (_stream(_CONSOLE, dict(keywords.items())),))


def writing(callee: External, positional: Sequence[Value], keywords: Keywords) -> StdoutUse:
    """It is "perhaps" when the stream is handed to something that is not known to write."""
    if printer := _printer(callee.name):
        given: _Given = dict([*enumerate(positional), *keywords.items(), ("this", callee)])
        if printer.handlers:
            return "written" if _logs_to_stdout(_argument(given, printer.handlers)) else ""
        if printer.descriptor:
            return "written" if _is_descriptor(_argument(given, printer.descriptor)) else ""
        if printer.opens:
            return "perhaps" if _is_descriptor(_argument(given, printer.opens)) else ""
        if printer.later_if:
            return "perhaps" if _argument(given, printer.later_if) is True else ""
        return _use_of(_stream(printer, given)) if all(it in given for it in printer.needs) else ""
    if not any(map(_is_stdout, (*positional, *keywords.values()))):
        return ""
    if taker := next((it for it in _STREAMS.takers if matches(callee.name, it.names)), None):
        return "written" if taker.writes else ""
    return "written" if any(_is_stdout(keywords.get(it)) for it in _STREAMS.destinations) else "perhaps"


@lru_cache(maxsize=4096)
def _printer(name: str) -> Printer | None:
    return next((it for it in _STREAMS.printers if matches(name, it.names)), None)


def _argument(given: _Given, selectors: tuple[Selector, ...]) -> Value:
    return next((given[it] for it in selectors if it in given), None)


def _stream(printer: Printer, given: _Given) -> Value:
    stream = _argument(given, printer.stream)
    if stream is None:
        stream = _unless(_argument(given, printer.to_stderr), External(_STREAMS.stdout[0]))
    return _unless(_argument(given, printer.quiet), stream)


def _unless(switch: Value, stream: Value) -> Value:
    """The stream, unless a switch turns the output away from it."""
    if isinstance(switch, Opaque):
        return either((stream, OPAQUE))
    return OPAQUE if switch else stream


def _use_of(stream: Value) -> StdoutUse:
    """Of writing to a stream or a console."""
    if isinstance(stream, External) and stream.name.startswith(_CONSOLE.type) and stream.made_from:
        stream = stream.made_from[0]
    answers = set(map(_is_stdout, options_of(stream)))
    return "" if True not in answers else "perhaps" if False in answers else "written"


def _is_stdout(value: Value) -> bool:
    return isinstance(value, External) and value.name in _STREAMS.stdout


def _is_descriptor(value: Value) -> bool:
    name = value.name if isinstance(value, External) else value
    return isinstance(name, int | str) and name in _STREAMS.descriptors


def _logs_to_stdout(config: Value) -> bool:
    """A handler that no logger lists writes nothing."""
    if isinstance(config, dict) and isinstance(handlers := config.get("handlers"), dict):
        listed = [it for it in _leaves([config.get("root"), config.get("loggers")]) if isinstance(it, str)]
        config = [handler for name, handler in handlers.items() if name in listed]
    return any(
        it in _STREAMS.stdout_in_settings if isinstance(it, str) else _is_stdout(it) for it in _leaves(config)
    )


def _leaves(value: Value, depth: int = 0) -> Iterator[Value]:
    if not isinstance(value, CONTAINERS):
        yield value
    elif depth < 6:  # it may hold itself
        for element in value.values() if isinstance(value, dict) else value:
            yield from _leaves(element, depth + 1)
