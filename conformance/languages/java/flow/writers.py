"""What becomes of `System.out` when it is handed to a call, or wrapped in a writer."""

from collections.abc import Sequence

from conformance.languages.library import library_of
from conformance.languages.printing import StdoutUse
from conformance.model.code import Call
from conformance.model.origins import Constant, Origin, Result
from conformance.model.patterns import matches
from conformance.model.spans import Span

_STREAMS = library_of("java").streams
_WRITES = ("print", "println", "printf", "format", "write", "append", "newLine")
_FLUSHED_ON_REQUEST = ("println", "printf", "format")


def stream_uses(calls: Sequence[Call]) -> dict[Call, StdoutUse]:
    """Of one function's calls. A writer that is not seen to write may do so elsewhere."""
    uses: dict[Call, StdoutUse] = {}
    writers: dict[Span, Call] = {}

    def writer(origin: Origin | None) -> Call | None:
        return writers.get(origin.call) if isinstance(origin, Result) else None

    for call in calls:
        inner = [it for each in call.arguments if (it := writer(each.value))]
        if not inner and not any(it.type in _STREAMS.stdout for it in call.arguments):
            continue
        if matches(call.callee, _STREAMS.wrappers):
            writers[call.location] = call
            uses[call] = "perhaps"
        elif taker := next((it for it in _STREAMS.takers if matches(call.callee, it.names)), None):
            uses[call] = "" if not taker.writes else "perhaps" if inner else "written"
        else:
            continue
        uses |= dict.fromkeys(inner, "")
    made_on = [(call, call.callee.rpartition(".")[2], it) for call in calls if (it := writer(call.receiver))]
    flushed = {target for _, method, target in made_on if method in ("flush", "close")}
    for call, method, target in made_on:
        flushes = method in _FLUSHED_ON_REQUEST and any(it.value == Constant(True) for it in target.arguments)
        is_unbuffered = target.callee == "java.io.PrintStream.new" and not writer(target.arguments[0].value)
        if method in _WRITES and (flushes or is_unbuffered or target in flushed):
            uses |= {call: "written", target: ""}
    return uses
