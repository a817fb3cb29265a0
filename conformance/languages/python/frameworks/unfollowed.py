"""Registrations that are seen but cannot be followed. They are reported as unknown, never dropped."""

from functools import partial

from conformance.languages.budget import Condition
from conformance.languages.python.frameworks.registry import Reader, server_of
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.values import OPAQUE, Arguments, Bound, External, Native, Value
from conformance.model.regexes import regex

library = Library()

REGISTERING_METHODS = ("tool", "resource", "prompt", "add_tool", "add_resource", "add_prompt", "add_template")
_SOUNDS_LIKE_REGISTERING = regex(r"(?i)regist|tool|plugin|extension")


def _on_unknown_receiver(method: str, reader: Reader, call: Arguments) -> Value:
    """The receiver may be the latest server, so what is declared is checked, but its name is not trusted."""
    candidates = [
        it for it in reader.servers if isinstance(reader.interpreter.attribute(it.instance, method), Bound)
    ]
    if not candidates:
        return OPAQUE
    server, given = candidates[-1], call.shifted(dropped=1)
    return _unreached(reader, reader.interpreter.attribute(server.instance, method), given)


def _unreached(reader: Reader, callee: Value, call: Arguments) -> Value:
    with reader.interpreter.machine.under(Condition("unreached")):
        result = reader.interpreter.call(callee, call)
    return Native(partial(_unreached, reader, result)) if isinstance(result, Native) else result


def _on_escape(reader: Reader, callee: Value, call: Arguments) -> None:
    """A server handed to code that is not read may come back with more tools."""
    if isinstance(callee, External) and not _SOUNDS_LIKE_REGISTERING.search(callee.name.rpartition(".")[2]):
        return
    for value in (*call.positional, *call.keywords.values()):
        if server := server_of(value):
            reader.declare(server, OPAQUE, call)


@library.model("builtins.exec")
def _on_generated_code(reader: Reader, call: Arguments) -> Value:
    code = call.get(0, "source")
    if reader.servers and (not isinstance(code, str) or any(f".{it}" in code for it in REGISTERING_METHODS)):
        reader.declare(reader.servers[-1], OPAQUE, call)
    return OPAQUE


library.opaque_methods |= {method: partial(_on_unknown_receiver, method) for method in REGISTERING_METHODS}
library.on_escape.append(_on_escape)
