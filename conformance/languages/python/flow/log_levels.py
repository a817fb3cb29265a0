"""Whether a log handler on standard output is sure to be given a line."""

import ast
from collections.abc import Sequence

from conformance.languages.python.frameworks.registry import Event
from conformance.languages.python.interpreter.values import CONTAINERS, External, Value
from conformance.languages.python.syntax.parsing import parse
from conformance.languages.python.syntax.walking import walk
from conformance.source.files import SourceFile

_BASIC_CONFIG = "logging.basicConfig"
_LEVELS = {
    "NOTSET": 0,
    "DEBUG": 10,
    "INFO": 20,
    "WARN": 30,
    "WARNING": 30,
    "ERROR": 40,
    "FATAL": 50,
    "CRITICAL": 50,
    "SUCCESS": 25,
    "EXCEPTION": 40,
    "LOG": 50,
}


def sets_up_logging(name: str) -> bool:
    return name == _BASIC_CONFIG or name.endswith(".setLevel")


def may_stay_silent(setup: Event, events: Sequence[Event], files: Sequence[SourceFile]) -> bool:
    """It is replaced later, or its level hides the SDK's routine lines and all of the project's."""
    name = _name(setup)
    if not (name == _BASIC_CONFIG or name.endswith("Handler") or name.startswith("loguru.")):
        return False
    later = events[events.index(setup) + 1 :]
    configs = [it for it in later if _name(it) == _BASIC_CONFIG]
    owner = setup if name == _BASIC_CONFIG else next((it for it in configs if _installs(it, name)), None)
    replacing = configs[configs.index(owner) + 1 :] if owner in configs else configs
    if not name.startswith("loguru.") and any(it.call.keywords.get("force") for it in replacing):
        return True
    levels = [None if setup is owner else setup.call.keywords.get("level")]
    levels += [it.call.get(0, "level") for it in later if _name(it) == f"{name}.setLevel"][-1:]
    if owner and not any(_sets_a_logger_lower(it) for it in events):
        levels.append(owner.call.get(None, "level", _LEVELS["WARNING"]))
    threshold = max(map(_number, levels))
    return threshold > _LEVELS["INFO"] and all(it.derived(_highest_logged) < threshold for it in files)


def _name(event: Event) -> str:
    return event.subject.name if isinstance(event.subject, External) else ""


def _installs(config: Event, handler: str) -> bool:
    handlers = config.call.keywords.get("handlers")
    return isinstance(handlers, CONTAINERS) and any(
        isinstance(it, External) and it.name == handler for it in handlers
    )


def _sets_a_logger_lower(event: Event) -> bool:
    is_logger = _name(event).endswith(("getLogger.setLevel", "root.setLevel"))
    return is_logger and _number(event.call.get(0, "level")) <= _LEVELS["INFO"]


def _number(level: Value) -> int:
    """Zero when it is not known."""
    if isinstance(level, External):
        level = level.name.removeprefix("logging.")
    return level if isinstance(level, int) else _LEVELS.get(level, 0) if isinstance(level, str) else 0


def _highest_logged(file: SourceFile) -> int:
    module = parse(file).module
    called = (it.func for it in (walk(module) if module else ()) if isinstance(it, ast.Call))
    methods = (
        it for it in called if isinstance(it, ast.Attribute) and "log" in ast.unparse(it.value).lower()
    )
    return max((_LEVELS.get(it.attr.upper(), 0) for it in methods), default=0)
