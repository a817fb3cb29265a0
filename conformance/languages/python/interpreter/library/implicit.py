"""Calls that the source does not spell out: those of `type`, of validation, of threads and of event loops."""

from functools import partial

from conformance.languages.python.interpreter.core import Interpreter
from conformance.languages.python.interpreter.instances import VALIDATES, Validation, construct
from conformance.languages.python.interpreter.library.builtin import first
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.values import (
    OPAQUE,
    Arguments,
    Bound,
    Class,
    External,
    Instance,
    Native,
    Value,
    is_complete,
)

library = Library()

# The position and the keyword of the function that each runs, and the position of its `args`.
_THREADS = {
    "threading.Thread": (1, "target", 3),
    "threading.Timer": (1, "function", 2),
    "multiprocessing.Process": (1, "target", 3),
}
_TARGET = "<target>"
_CONCURRENT = ("asyncio.", "anyio.", "trio.", "concurrent.futures.", "multiprocessing.")
# Methods that run a function at some later time, and its position. Its own arguments follow it.
_SCHEDULING = {
    **dict.fromkeys(("submit", "start_soon", "call_soon", "call_soon_threadsafe"), 0),
    **dict.fromkeys(("run_in_executor", "call_later", "call_at"), 1),
}


@library.model("builtins.object.__new__")
def _allocate(interpreter: Interpreter, call: Arguments) -> Value:
    cls = call.get(1, "", first(call))  # through `super()`, the receiver comes before it
    return Instance(interpreter.machine.clock, cls) if isinstance(cls, Class) else OPAQUE


@library.model("builtins.type.__new__", "abc.ABCMeta.__new__")
def _new_class(interpreter: Interpreter, call: Arguments) -> Value:
    return interpreter.new_class or OPAQUE


@library.model("builtins.type.__call__", "abc.ABCMeta.__call__")
def _construct(interpreter: Interpreter, call: Arguments) -> Value:
    cls = first(call)
    return construct(interpreter, cls, call.shifted(dropped=1)) if isinstance(cls, Class) else OPAQUE


@library.model("pydantic.field_validator", "pydantic.model_validator", "pydantic.validator")
def _validator(interpreter: Interpreter, call: Arguments) -> Value:
    def mark(applied: Arguments) -> Value:
        validation = Validation(tuple(call.positional), call.keywords.get("mode") == "before")
        interpreter.set_attribute(first(applied), VALIDATES, validation)
        return first(applied)

    return Native(mark)


@library.model("asyncio.to_thread")
def _to_thread(interpreter: Interpreter, call: Arguments) -> Value:
    return interpreter.call(first(call), call.shifted(dropped=1))


def _target(kind: str, call: Arguments) -> Bound:
    position, keyword, rest = _THREADS[kind]
    args, kwargs = call.get(rest, "args") or (), call.get(rest + 1, "kwargs") or {}
    return Bound(
        call.get(position, keyword),
        tuple(args) if isinstance(args, list | tuple) and is_complete(args) else (),
        kwargs if isinstance(kwargs, dict) and is_complete(kwargs) else {},
    )


def _thread(kind: str, interpreter: Interpreter, call: Arguments) -> Value:
    return External(kind, (_target(kind, call),))


def _run_concurrently(interpreter: Interpreter, callee: Value, call: Arguments) -> None:
    """When it runs is not known, so it is read as code that may not have run yet."""
    if not (isinstance(callee, External) and callee.made_from is not None):
        return
    kind, _, method = callee.name.rpartition(".")
    later = interpreter.machine.meanwhile
    if kind in _THREADS and callee.made_from:
        thread = callee.made_from[0]  # what it was given to run, or an object of a subclass
        if method == "__init__":
            interpreter.set_attribute(thread, _TARGET, _target(kind, call))
        elif method == "start":
            if isinstance(thread, Instance):
                given = thread.values.get(_TARGET) or _target(kind, thread.site or call)
                thread = interpreter.special(thread, "run") or given
            later(partial(interpreter.call, thread, call))
    elif kind.startswith(_CONCURRENT) and method in _SCHEDULING:
        position = _SCHEDULING[method]
        later(partial(interpreter.call, call.get(position, ""), call.shifted(dropped=position + 1)))
    elif kind.startswith(_CONCURRENT) and method == "map":
        later(partial(interpreter.call, External("builtins.map"), call))


library.models |= {kind: partial(_thread, kind) for kind in _THREADS}
library.on_escape.append(_run_concurrently)
