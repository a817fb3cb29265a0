"""Built-in functions, and those that only pass control on."""

from functools import partial

from conformance.languages.budget import MAX_ITEMS
from conformance.languages.meter import ELEMENTS_A_STEP, afford
from conformance.languages.python.interpreter.core import Interpreter
from conformance.languages.python.interpreter.machine import Raised
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.operators import as_text, safely
from conformance.languages.python.interpreter.values import (
    ABSENT,
    ANY_NUMBER,
    CONTAINERS,
    OPAQUE,
    SCALARS,
    Arguments,
    Bound,
    Class,
    External,
    Function,
    Instance,
    Module,
    Native,
    Opaque,
    Subscripted,
    Value,
    either,
    is_complete,
    is_plain,
    is_small,
    is_uncertain,
    maybe,
    options_of,
    primitive,
    when_present,
)

library = Library()


def _pure(function: Value, interpreter: Interpreter, call: Arguments) -> Value:
    given = [primitive(value) for value in call.positional]
    return safely(function, *given) if is_plain(given) and not call.keywords else OPAQUE


for _function in (int, float, abs, min, max, ord, chr, divmod):
    library.models[f"builtins.{_function.__name__}"] = partial(_pure, _function)


def first(call: Arguments, default: Value = OPAQUE) -> Value:
    return call.positional[0] if call.positional else call.get(None, "", default)


@library.model("builtins.str")
def _str(interpreter: Interpreter, call: Arguments) -> Value:
    if call.has_unset_setting():
        return OPAQUE
    hook = interpreter.special(first(call), "__str__")
    return interpreter.invoke(hook) if hook else as_text(first(call, ""))


@library.model("builtins.repr")
def _repr(interpreter: Interpreter, call: Arguments) -> Value:
    return as_text(first(call), repr)


@library.model("builtins.bool")
def _bool(interpreter: Interpreter, call: Arguments) -> Value:
    return _decided(interpreter.truth(first(call, False)))


def _decided(truth: bool | None) -> Value:
    return OPAQUE if truth is None else truth


@library.model("builtins.len")
def _len(interpreter: Interpreter, call: Arguments) -> Value:
    value = first(call)
    return (
        len(value)
        if isinstance(value, str) or (isinstance(value, CONTAINERS) and is_complete(value))
        else OPAQUE
    )


@library.model("builtins.range")
def _range(interpreter: Interpreter, call: Arguments) -> Value:
    numbers = safely(range, *call.positional)
    fits = isinstance(numbers, range) and not numbers[MAX_ITEMS:] and afford(len(numbers) // 4)
    return list(numbers) if fits else OPAQUE


@library.model("builtins.enumerate")
def _enumerate(interpreter: Interpreter, call: Arguments) -> Value:
    items, start = interpreter.elements(first(call)), call.get(1, "start", 0)
    if is_complete(items) and isinstance(start, int):
        return list(enumerate(items, start))
    return [maybe((OPAQUE, when_present(it))) if is_uncertain(it) else (OPAQUE, it) for it in items]


@library.model("builtins.zip")
def _zip(interpreter: Interpreter, call: Arguments) -> Value:
    columns = [interpreter.elements(value) for value in call.positional]
    return (
        list(zip(*columns, strict=False)) if all(map(is_complete, columns)) and not call.is_open else OPAQUE
    )


@library.model("builtins.reversed")
def _reversed(interpreter: Interpreter, call: Arguments) -> Value:
    return interpreter.elements(first(call))[::-1]


@library.model("builtins.sorted")
def sort(interpreter: Interpreter, call: Arguments) -> Value:
    """Elements that cannot be compared keep their order: it is no part of what is checked."""
    items, key = interpreter.elements(first(call)), call.keywords.get("key")
    if not afford(len(items) * ELEMENTS_A_STEP):
        return [ANY_NUMBER]
    keys = [
        when_present(it) if key is None else interpreter.call(key, call.replaced([when_present(it)]))
        for it in items
    ]
    keys = [it[0] if isinstance(it, tuple) and it and not is_plain(it) else as_key(it) for it in keys]
    keys = [it if is_plain(it, 200) else OPAQUE for it in keys]
    reverse = call.keywords.get("reverse") is True
    order = safely(sorted, range(len(items)), key=keys.__getitem__, reverse=reverse)
    return [items[position] for position in order] if isinstance(order, list) else items


def as_key(value: Value) -> Value:
    return as_text(value) if isinstance(value, Instance) and value.is_a("pathlib.Path") else primitive(value)


def _map_or_filter(mapping: bool, interpreter: Interpreter, call: Arguments) -> Value:
    function, result = first(call), list[Value]()

    def body(element: Value) -> bool:
        outcome = element if function is None else interpreter.call(function, call.replaced([element]))
        truth = mapping or interpreter.truth(outcome)
        if truth is not False:
            interpreter.machine.will_change(result)
            result.append(outcome if mapping else element if truth else maybe(element))
        return False

    interpreter.each(call.positional[1] if len(call.positional) == 2 else OPAQUE, body)
    return result


library.models |= {
    "builtins.map": partial(_map_or_filter, True),
    "builtins.filter": partial(_map_or_filter, False),
}


def _any_or_all(stops_on: bool, interpreter: Interpreter, call: Arguments) -> Value:
    result: Value = not stops_on
    for element in interpreter.elements(first(call)):
        truth = interpreter.truth(when_present(element))
        if truth is stops_on and not is_uncertain(element):
            return stops_on
        if truth is not (not stops_on):
            result = OPAQUE
    return result


library.models |= {"builtins.any": partial(_any_or_all, True), "builtins.all": partial(_any_or_all, False)}


@library.model("builtins.next")
def _next(interpreter: Interpreter, call: Arguments) -> Value:
    if not _is_fresh_iterator(call):
        return OPAQUE
    candidates = []
    for element in interpreter.elements(first(call)):
        candidates.append(when_present(element))
        if not is_uncertain(element):
            return either(candidates)
    return either([*candidates, *call.positional[1:]])


def _is_fresh_iterator(call: Arguments) -> bool:
    """Iterators are lists here, so one that is kept in a variable does not know how far it has got."""
    written = getattr(call.node, "args", [])
    return bool(written) and type(written[0]).__name__ in ("GeneratorExp", "Call")


@library.model("builtins.getattr")
def _getattr(interpreter: Interpreter, call: Arguments) -> Value:
    name = primitive(call.get(1, ""))
    if isinstance(name, str):
        return interpreter.attribute(first(call), name, call.get(2, "", OPAQUE))
    return (
        Bound(OPAQUE, (first(call),)) if isinstance(first(call), Instance) and first(call).state else OPAQUE
    )


@library.model("builtins.hasattr")
def _hasattr(interpreter: Interpreter, call: Arguments) -> Value:
    name = call.get(1, "")
    found = interpreter.attribute(first(call), name, ABSENT) if isinstance(name, str) else OPAQUE
    return False if found is ABSENT else OPAQUE if isinstance(found, Opaque) else True


@library.model("builtins.setattr", "builtins.object.__setattr__")
def _setattr(interpreter: Interpreter, call: Arguments) -> None:
    if isinstance(name := call.get(1, ""), str):
        interpreter.set_attribute(first(call), str(name), call.get(2, ""))


@library.model("builtins.callable")
def _callable(interpreter: Interpreter, call: Arguments) -> Value:
    value = first(call)
    if isinstance(value, Opaque):
        return OPAQUE
    return isinstance(value, Function | Bound | Class | Native) or bool(
        interpreter.special(value, "__call__")
    )


@library.model("builtins.type")
def _type(interpreter: Interpreter, call: Arguments) -> Value:
    return type_of(first(call)) if len(call.positional) == 1 else OPAQUE


def type_of(value: Value) -> Value:
    if isinstance(value, Instance):
        return value.cls
    for kind in (bool, *SCALARS, *CONTAINERS):
        if isinstance(value, kind):
            return External(f"builtins.{kind.__name__}")
    kinds = {Function: "types.FunctionType", Class: "builtins.type", Module: "types.ModuleType"}
    return External(kinds[type(value)]) if type(value) in kinds else OPAQUE


@library.model("builtins.isinstance")
def _isinstance(interpreter: Interpreter, call: Arguments) -> Value:
    return either(_is_subclass(type_of(option), call.get(1, "")) for option in options_of(first(call)))


@library.model("builtins.issubclass")
def _issubclass(interpreter: Interpreter, call: Arguments) -> Value:
    return _is_subclass(first(call), call.get(1, ""))


def _is_subclass(cls: Value, wanted: Value) -> Value:
    if isinstance(wanted, tuple | Subscripted):
        if not is_small(wanted, 200):
            return OPAQUE
        answers = [_is_subclass(cls, it) for it in (wanted if isinstance(wanted, tuple) else wanted.items)]
        return True in answers or (OPAQUE if OPAQUE in answers else False)
    ancestry = cls.ancestry if isinstance(cls, Class) else [cls]
    if isinstance(wanted, Class):
        is_protocol = wanted.inherits("typing.Protocol")
        return wanted in ancestry or (
            OPAQUE if is_protocol or not isinstance(cls, Class | External) else False
        )
    if not isinstance(wanted, External) or not all(isinstance(base, Class | External) for base in ancestry):
        return OPAQUE
    names = [base.name for base in ancestry if isinstance(base, External)]
    if wanted.name in names or (wanted.name, names) == ("builtins.int", ["builtins.bool"]):
        return True
    is_abstract = wanted.name.startswith(("typing.", "collections.", "numbers.", "builtins.object"))
    plain = ("builtins.", "types.", "abc.")
    return (
        False
        if not is_abstract and (wanted.name.startswith(plain) or all(it.startswith(plain) for it in names))
        else OPAQUE
    )


def _binding(kind: Value, interpreter: Interpreter, call: Arguments) -> Value:
    function = first(call)
    if not isinstance(function, Function):
        return OPAQUE
    function.binding = kind
    return function


library.models |= {
    "builtins.staticmethod": partial(_binding, "static"),
    "builtins.classmethod": partial(_binding, "class"),
    "builtins.property": partial(_binding, "property"),
    "functools.cached_property": partial(_binding, "property"),
}


@library.model(
    "dataclasses.dataclass", "pydantic.dataclasses.dataclass", "attrs.define", "attrs.frozen", "attr.define"
)
def _dataclass(interpreter: Interpreter, call: Arguments) -> Value:
    if not call.positional:
        return Native(partial(_dataclass, interpreter))
    if isinstance(cls := first(call), Class):
        cls.is_record = True
    return cls


@library.model("dataclasses.replace")
def copy_with(interpreter: Interpreter, call: Arguments) -> Value:
    original = first(call)
    if not isinstance(original, Instance) or call.is_open:
        return OPAQUE
    copy = Instance(interpreter.machine.clock, original.cls, original.site)
    copy.values, copy.assumed, copy.state = (
        original.values | call.keywords,
        set(original.assumed),
        original.state,
    )
    return copy


@library.model("pydantic.BaseModel.model_copy", "pydantic_settings.BaseSettings.model_copy")
def model_copy(interpreter: Interpreter, call: Arguments) -> Value:
    update = call.keywords.get("update") or {}
    return (
        copy_with(interpreter, call.replaced(call.positional[:1], update))
        if isinstance(update, dict) and is_complete(update)
        else OPAQUE
    )


@library.model("pydantic.BaseModel.__init__", "pydantic_settings.BaseSettings.__init__")
def _model_init(interpreter: Interpreter, call: Arguments) -> None:
    if isinstance(instance := first(call), Instance) and isinstance(instance.cls, Class):
        interpreter.fill_fields(instance, call.shifted(dropped=1))


@library.model(
    "pydantic.Field.__init__",
    "dataclasses.field.__init__",
    "typer.Option.__init__",
    "typer.Argument.__init__",
    "types.SimpleNamespace.__init__",
)
def keep_keywords(interpreter: Interpreter, call: Arguments) -> None:
    """A constructor whose keywords become attributes."""
    call.positional[0].values.update(call.keywords)


@library.model("typing.cast")
def _cast(interpreter: Interpreter, call: Arguments) -> Value:
    return call.get(1, "val")


@library.model("typing.NewType")
def _new_type(interpreter: Interpreter, call: Arguments) -> Value:
    return call.get(1, "tp")


@library.model(
    "asyncio.run", "builtins.iter", "pydantic.AnyUrl", "pydantic.networks.AnyUrl", "types.MappingProxyType"
)
def _unchanged(interpreter: Interpreter, call: Arguments) -> Value:
    return first(call)


@library.model("anyio.run", "trio.run", "anyio.to_thread.run_sync", "typer.run", "fire.Fire")
def _run(interpreter: Interpreter, call: Arguments) -> Value:
    return interpreter.call(first(call), call.replaced(call.positional[1:]))


@library.model("sys.exit", "builtins.exit", "builtins.quit", "os._exit")
def _exit(interpreter: Interpreter, call: Arguments) -> Value:
    raise Raised(External("builtins.SystemExit", ()))


@library.model("functools.partial")
def _partial(interpreter: Interpreter, call: Arguments) -> Value:
    return OPAQUE if call.is_open else Bound(first(call), tuple(call.positional[1:]), dict(call.keywords))


@library.model("functools.cache", "functools.lru_cache")
def _cache(interpreter: Interpreter, call: Arguments) -> Value:
    """A cached function without parameters is the usual way to write a singleton."""
    function = first(call, None)
    if not isinstance(function, Function | Bound):
        return Native(partial(_cache, interpreter))
    if isinstance(function, Function):
        function.is_cached = True
    return function


@library.model("itertools.chain")
def _chain(interpreter: Interpreter, call: Arguments) -> Value:
    items: list[Value] = []
    for value in call.positional:
        items += interpreter.elements(value)
        if len(items) > MAX_ITEMS:
            return [ANY_NUMBER]
    return items + [ANY_NUMBER] * call.is_open


@library.model("itertools.chain.from_iterable")
def _flatten(interpreter: Interpreter, call: Arguments) -> Value:
    return _chain(interpreter, call.replaced(interpreter.elements(first(call))))


ENTERS = ("ExitStack.enter_context", "ExitStack.enter_async_context")
for _stack in ("contextlib.", "contextlib.Async"):
    library.models[f"{_stack}ExitStack.__init__"] = lambda interpreter, call: None
    for _method in ENTERS:
        library.models[_stack + _method] = lambda interpreter, call: interpreter.enter(
            call.get(1, "cm", OPAQUE)
        )
