"""Where structlog writes: unlike `logging`, it prints to standard output until it is told otherwise."""

import ast

from conformance.languages.library import library_of
from conformance.languages.printing import StdoutUse
from conformance.languages.python.frameworks.registry import Reader
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.values import Arguments, External, Value, options_of
from conformance.languages.python.syntax.parsing import parse
from conformance.languages.python.syntax.walking import walk
from conformance.model.patterns import matches
from conformance.source.files import SourceFile

library = Library()

_LOGGING = library_of("python").logging
assert _LOGGING.setup
_SETUP = _LOGGING.setup


@library.model(*_SETUP.names)
def _configure(reader: Reader, call: Arguments) -> None:
    reader.structlog_setups.append((call, reader.interpreter.conditions))


def is_log_call(name: str) -> bool:
    return name.rpartition(".")[2] in _LOGGING.levels and matches(name, _LOGGING.loggers)


def log_use(reader: Reader) -> StdoutUse:
    """What a call to one of its loggers does, once the start-up has been read."""
    setups = [
        call for call, conditions in reader.structlog_setups if all(it.kind != "off" for it in conditions)
    ]
    if not setups:  # code that the start-up did not come to may still configure it
        files = reader.interpreter.layout.tree.ending(".py")
        return "perhaps" if any(file.derived(_names_a_factory) for file in files) else "written"
    factories = [it for call in setups if (it := call.get(*_SETUP.factory)) is not None]
    answers = {_prints(option) for factory in factories or [None] for option in options_of(factory)}
    if answers == {False}:
        return ""
    may_filter = any(call.get(*_SETUP.filter) is not None for call in setups)
    return "written" if answers == {True} and not may_filter else "perhaps"


def _names_a_factory(file: SourceFile) -> bool:
    """As a keyword, a variable or a key. A file that does not parse may do so."""
    keyword = _SETUP.factory[1]
    if keyword not in file.text:
        return False
    if (module := parse(file).module) is None:
        return True
    docstrings = {node.value for node in walk(module) if isinstance(node, ast.Expr)}
    return any(
        value == keyword
        for node in walk(module)
        if node not in docstrings
        for _, value in ast.iter_fields(node)
    )


def _prints(factory: Value) -> bool | None:
    if not isinstance(factory, External):
        return True if factory is None else None
    if matches(factory.name, _SETUP.printing_factories):
        return not factory.made_from  # one that is handed `sys.stdout` is reported where it is made
    return False if matches(factory.name, _SETUP.other_factories) else None
