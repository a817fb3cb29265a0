"""Where structlog writes: unlike `logging`, it prints to standard output until it is told otherwise."""

import re

from conformance.languages.python.frameworks.registry import Reader
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.values import Arguments, External, Value, options_of
from conformance.model.code import StdoutUse

library = Library()

_LOGS = re.compile(
    r"structlog\.(?:stdlib\.)?get_?[lL]ogger(?:\.(?:bind|new|unbind))*"
    r"\.a?(?:debug|info|msg|log|warn|warning|error|exception|critical|fatal)"
)
_PRINTING_FACTORY = re.compile(r"structlog\.(?:Print|Write|Bytes)LoggerFactory")


@library.model("structlog.configure", "structlog.configure_once")
def _configure(reader: Reader, call: Arguments) -> None:
    reader.structlog_setups.append((call, reader.interpreter.conditions))


def is_log_call(name: str) -> bool:
    return name.startswith("structlog.") and bool(_LOGS.fullmatch(name))


def log_use(reader: Reader) -> StdoutUse:
    """What a call to one of its loggers does, once the start-up has been read."""
    setups = [
        call for call, conditions in reader.structlog_setups if all(it.kind != "off" for it in conditions)
    ]
    if not setups:  # code that the start-up did not come to may still configure it
        is_possible = any(
            "logger_factory" in file.text for file in reader.interpreter.layout.tree.ending(".py")
        )
        return "perhaps" if is_possible else "written"
    factories = [it for call in setups if (it := call.get(3, "logger_factory")) is not None]
    answers = {_prints(option) for factory in factories or [None] for option in options_of(factory)}
    if answers == {False}:
        return ""
    may_filter = any(call.get(1, "wrapper_class") is not None for call in setups)
    return "written" if answers == {True} and not may_filter else "perhaps"


def _prints(factory: Value) -> bool | None:
    if not isinstance(factory, External):
        return True if factory is None else None
    if _PRINTING_FACTORY.fullmatch(factory.name):
        return not factory.made_from  # one that is handed `sys.stdout` is reported where it is made
    return False if factory.name.startswith("structlog.") else None
