"""Functions that only put their arguments together."""

import itertools
import math

from conformance.languages.python.interpreter.core import Interpreter
from conformance.languages.python.interpreter.library.builtin import first
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.values import OPAQUE, Arguments, External, Value, is_complete

library = Library()

_MAX_COMBINATIONS = 5_000


@library.model("asyncio.gather")
def _gather(interpreter: Interpreter, call: Arguments) -> Value:
    return OPAQUE if call.is_open else list(call.positional)


@library.model("asyncio.wait_for", "asyncio.shield")
def _awaited(interpreter: Interpreter, call: Arguments) -> Value:
    return first(call)


@library.model("builtins.sum")
def _sum(interpreter: Interpreter, call: Arguments) -> Value:
    if not isinstance(start := call.get(1, "start"), list):
        return OPAQUE
    return interpreter.call(
        External("itertools.chain"), call.replaced([start, *interpreter.elements(first(call))])
    )


@library.model("itertools.product")
def _product(interpreter: Interpreter, call: Arguments) -> Value:
    columns = [interpreter.elements(it) for it in call.positional]
    size = len(columns) * math.prod(map(len, columns))
    if call.is_open or call.keywords or size > _MAX_COMBINATIONS or not all(map(is_complete, columns)):
        return OPAQUE
    interpreter.machine.steps += size // 8
    return list(itertools.product(*columns))
