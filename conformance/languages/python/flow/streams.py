"""Which library calls write to standard output, given their arguments."""

import re
from collections.abc import Iterator, Mapping, Sequence

from conformance.languages.python.interpreter.values import (
    CONTAINERS,
    OPAQUE,
    External,
    Opaque,
    Value,
    either,
    options_of,
)
from conformance.model.code import StdoutUse

Keywords = Mapping[str, Value]

_CONSOLE = "rich.console.Console"
CONSOLE_MAKERS = (_CONSOLE, "rich.get_console")
CAPTURE = f"{_CONSOLE}.capture"
_CONSOLE_WRITERS = {
    f"{_CONSOLE}.{it}" for it in ("print", "print_json", "print_exception", "log", "out", "rule", "line")
}
_STDOUT = ("sys.stdout", "sys.__stdout__", "sys.stdout.buffer", "sys.__stdout__.buffer")
_WRITERS = {f"{it}.{method}" for it in _STDOUT for method in ("write", "writelines")} | {"rich.print_json"}
_ECHOES = ("click.echo", "click.secho", "click.utils.echo", "typer.echo", "typer.secho")
# The keyword, and the position if any, that gives each another stream.
_PRINTERS: dict[str, tuple[str, int | None]] = {
    "builtins.print": ("file", None),
    "rich.print": ("file", None),
    "rich.pretty.pprint": ("console", None),
    "rich.logging.RichHandler": ("console", 1),
    "pprint.pprint": ("stream", 1),
    "pprint.pp": ("stream", 1),
    **dict.fromkeys(_ECHOES, ("file", 1)),
}
_ENGINE = re.compile(r"(?:sqlalchemy|sqlmodel)\.(?:.*\.)?create_(?:async_)?engine")
# Handed a stream, these only inspect it, wrap it, keep it or carry the protocol over it.
_LEAVES_ALONE = re.compile(
    r"(?:builtins|io|_io|codecs|os|fcntl|msvcrt|select|typing|functools|contextlib|anyio|asyncio|mcp|fastmcp"
    r"|argparse|colorama|unittest)\.(?!.*print_)|.*\.(?:connect_write_pipe|[Oo]ption|[Aa]rgument)$"
)
_WRITES_TO_IT = re.compile(
    r"(?i)loguru\..*\.add$|.*\.(?:\w*(?:dump|write|print|handler)\w*|to_\w+|save\w*|copyfileobj|setStream)$"
)
_DESTINATIONS = ("file", "fp", "stream", "sink", "out", "output", "stdout", "stderr")


def console(keywords: Keywords) -> External:
    """A Rich console, made from the stream that it writes to."""
    stream = keywords.get("file")
    if stream is None:
        stream = _unless(keywords.get("stderr"), External("sys.stdout"))
    return External(_CONSOLE, (_unless(keywords.get("quiet"), stream),))


def _unless(switch: Value, stream: Value) -> Value:
    """The stream, unless a switch turns the output away from it."""
    if isinstance(switch, Opaque):
        return either((stream, OPAQUE))
    return OPAQUE if switch else stream


def writing(callee: External, positional: Sequence[Value], keywords: Keywords) -> StdoutUse:
    """It is "perhaps" when the stream is handed to something that is not known to write."""
    name = callee.name
    if (known := _known_writer(callee, positional, keywords)) is not None:
        return known
    handed = any(map(_is_stdout, (*positional, *keywords.values())))
    if not handed or name in CONSOLE_MAKERS or _LEAVES_ALONE.match(name):
        return ""
    if _WRITES_TO_IT.match(name) or any(_is_stdout(keywords.get(it)) for it in _DESTINATIONS):
        return "written"
    return "perhaps"


def _known_writer(callee: External, positional: Sequence[Value], keywords: Keywords) -> StdoutUse | None:
    name, given = callee.name, dict(enumerate(positional))
    if name in _PRINTERS:
        keyword, position = _PRINTERS[name]
        stream = keywords.get(keyword, None if position is None else given.get(position))
        if stream is None:
            to_stderr = name in _ECHOES and keywords.get("err", given.get(3))
            stream = _unless(to_stderr, External("sys.stdout"))
        return _use_of(stream)
    if name in _CONSOLE_WRITERS:
        return _use_of(callee)
    if name == "logging.config.dictConfig":
        return "written" if _logs_to_stdout(keywords.get("config", given.get(0))) else ""
    if name == "loguru.logger.configure":
        return "written" if any(map(_is_stdout, _leaves(keywords.get("handlers")))) else ""
    if keywords.get("echo") is True and _ENGINE.fullmatch(name):
        return "perhaps"  # it prints each statement later, when the SDK may have diverted the stream
    return "written" if name in _WRITERS or (name == "builtins.input" and positional) else None


def _use_of(stream: Value) -> StdoutUse:
    """Of writing to a stream or a console."""
    if isinstance(stream, External) and stream.name.startswith(_CONSOLE) and stream.made_from:
        stream = stream.made_from[0]
    answers = set(map(_is_stdout, options_of(stream)))
    return "" if True not in answers else "perhaps" if False in answers else "written"


def _is_stdout(value: Value) -> bool:
    return isinstance(value, External) and value.name in _STDOUT


def _logs_to_stdout(config: Value) -> bool:
    """A handler that no logger lists writes nothing."""
    if isinstance(config, dict) and isinstance(handlers := config.get("handlers"), dict):
        listed = [it for it in _leaves([config.get("root"), config.get("loggers")]) if isinstance(it, str)]
        config = [handler for name, handler in handlers.items() if name in listed]
    return any(_is_stdout(it) or (isinstance(it, str) and it == "ext://sys.stdout") for it in _leaves(config))


def _leaves(value: Value, depth: int = 0) -> Iterator[Value]:
    if not isinstance(value, CONTAINERS):
        yield value
    elif depth < 6:  # it may hold itself
        for element in value.values() if isinstance(value, dict) else value:
            yield from _leaves(element, depth + 1)
