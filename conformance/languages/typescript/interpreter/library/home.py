"""A file in the user's home folder is an optional setting, so it is taken to be missing."""

from collections.abc import Mapping
from functools import partial

from conformance.languages.typescript.interpreter.values import (
    UNDEFINED,
    Arguments,
    Getter,
    Model,
    Object,
    OneOf,
    Opaque,
    Run,
    Runtime,
    Value,
)


class InHome(Opaque):
    __slots__ = ()


def _is_in_home(path: Value) -> bool:
    return all(isinstance(it, InHome) for it in (path.options if isinstance(path, OneOf) else (path,)))


def _join(usual: Run, rt: Runtime, call: Arguments) -> Value:
    is_below = _is_in_home(call.get(0)) and len(call.values) > 1
    return InHome(call.place) if is_below else usual(rt, call)


def _exists(usual: Run, rt: Runtime, call: Arguments) -> Value:
    if not _is_in_home(call.get(0)):
        return usual(rt, call)
    rt.assuming = True
    return False


def _status(usual: Run, rt: Runtime, call: Arguments) -> Value:
    is_asking = isinstance(call.get(1), Object) and rt.get(call.get(1), "throwIfNoEntry") is False
    if not (is_asking and _is_in_home(call.get(0))):
        return usual(rt, call)
    rt.assuming = True
    return UNDEFINED


def with_home(models: Mapping[str, Model]) -> dict[str, Model]:
    changed: dict[str, Model] = {"os.homedir": lambda rt, call: InHome(call.place)}
    wrappers = {"path.join": _join, "path.resolve": _join, "fs.existsSync": _exists, "fs.statSync": _status}
    for name, wrapper in wrappers.items():
        if not isinstance(usual := models[name], Getter):
            changed[name] = partial(wrapper, usual)
    return {**models, **changed}
