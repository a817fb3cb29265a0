"""Promises, which are settled at once."""

from conformance.languages.typescript.interpreter.library.table import (
    Table,
    invoke,
    is_nullish,
    new_array,
    new_object,
)
from conformance.languages.typescript.interpreter.states import may_be_absent, when_present
from conformance.languages.typescript.interpreter.values import (
    ANY_NUMBER,
    OPAQUE,
    UNDEFINED,
    Arguments,
    Exited,
    Native,
    OneOf,
    Opaque,
    Promise,
    Rejected,
    Runtime,
    Thrown,
    Value,
    either,
    maybe,
)

models = Table()
methods = Table()


def settled(value: Value) -> Value:
    if isinstance(value, OneOf) and value is not ANY_NUMBER:
        return either(map(settled, value.options))
    return value.value if isinstance(value, Promise) else value


def promised(value: Value) -> Promise:
    return value if isinstance(value, Promise) else Promise(settled(value))


def _after(rt: Runtime, call: Arguments, callback: Value, value: Value) -> Value:
    if is_nullish(callback):
        return call.this
    try:
        return promised(invoke(rt, call, callback, value))
    except Exited:
        raise
    except Thrown as thrown:
        return Rejected(thrown.value)


@methods.model("then")
def _then(rt: Runtime, call: Arguments) -> Value:
    if isinstance(call.this, Rejected):
        return _after(rt, call, call.get(1), call.this.thrown)
    return _after(rt, call, call.get(0), call.this.value)


@methods.model("catch")
def _catch(rt: Runtime, call: Arguments) -> Value:
    return _after(rt, call, call.get(0), call.this.thrown) if isinstance(call.this, Rejected) else call.this


@methods.model("finally")
def _finally(rt: Runtime, call: Arguments) -> Value:
    _after(rt, call, call.get(0), UNDEFINED)
    return call.this


@models.model("Promise")
def _construct(rt: Runtime, call: Arguments) -> Value:
    outcomes: list[Value] = []
    conditions = rt.conditions

    def settle(outcome: Promise) -> Value:
        outcomes.append(outcome if rt.conditions == conditions else Promise(OPAQUE))
        return UNDEFINED

    resolve = Native(lambda _, given: settle(promised(given.get(0))))
    reject = Native(lambda _, given: settle(Rejected(given.get(0))))
    try:
        invoke(rt, call, call.get(0), resolve, reject)
    except Exited:
        raise
    except Thrown as thrown:
        settle(Rejected(thrown.value))
    return outcomes[0] if outcomes else Promise(OPAQUE)


models.model("Promise.resolve")(lambda rt, call: promised(call.get(0)))
models.model("Promise.reject")(lambda rt, call: Rejected(call.get(0)))


@models.model("Promise.all")
def _all(rt: Runtime, call: Arguments) -> Value:
    items = rt.elements(call.get(0))
    rejected = next((it for it in items if isinstance(it, Rejected)), None)
    return rejected or Promise(new_array(rt, call, map(settled, items)))


@models.model("Promise.allSettled")
def _all_settled(rt: Runtime, call: Arguments) -> Value:
    def outcome(item: Value) -> Value:
        if may_be_absent(item):
            return maybe(outcome(when_present(item)))
        if isinstance(item, Rejected):
            return new_object(rt, call, {"status": "rejected", "reason": item.thrown})
        value = settled(item)
        return (
            OPAQUE
            if isinstance(value, Opaque)
            else new_object(rt, call, {"status": "fulfilled", "value": value})
        )

    return Promise(new_array(rt, call, map(outcome, rt.elements(call.get(0)))))
