"""Which library calls write to standard output, given their arguments."""

import re
from collections.abc import Iterator, Mapping, Sequence

from conformance.extract.python.evaluator.values import CONTAINERS, OPAQUE, External, Value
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
    if keywords.get("quiet") or (stream is None and keywords.get("stderr")):
        stream = OPAQUE
    return External(_CONSOLE, (External("sys.stdout") if stream is None else stream,))


def writing(callee: External, positional: Sequence[Value], keywords: Keywords) -> StdoutUse:
    """It is "perhaps" when the stream is handed to something that is not known to write."""
    name = callee.name
    if (known := _known_writer(callee, positional, keywords)) is not None:
        return "written" if known else ""
    handed = any(map(_is_stdout, (*positional, *keywords.values())))
    if not handed or name in CONSOLE_MAKERS or _LEAVES_ALONE.match(name):
        return ""
    if _WRITES_TO_IT.match(name) or any(_is_stdout(keywords.get(it)) for it in _DESTINATIONS):
        return "written"
    return "perhaps"


def _known_writer(callee: External, positional: Sequence[Value], keywords: Keywords) -> bool | None:
    name, given = callee.name, dict(enumerate(positional))
    if name in _PRINTERS:
        keyword, position = _PRINTERS[name]
        stream = keywords.get(keyword, None if position is None else given.get(position))
        if stream is None:
            return not (name in _ECHOES and keywords.get("err", given.get(3)))
        return _is_stdout(stream) or _is_stdout_console(stream)
    if name in _CONSOLE_WRITERS:
        return _is_stdout_console(callee)
    if name == "logging.config.dictConfig":
        return _logs_to_stdout(keywords.get("config", given.get(0)))
    if name == "loguru.logger.configure":
        return any(map(_is_stdout, _leaves(keywords.get("handlers"))))
    return name in _WRITERS or None


def _is_stdout(value: Value) -> bool:
    return isinstance(value, External) and value.name in _STDOUT


def _is_stdout_console(value: Value) -> bool:
    if not (isinstance(value, External) and value.name.startswith(_CONSOLE) and value.made_from):
        return False
    return _is_stdout(value.made_from[0])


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
