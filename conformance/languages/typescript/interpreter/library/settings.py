"""Optional settings, which are taken to be unset: the environment and the command line."""

from collections.abc import Callable, Iterable
from weakref import WeakKeyDictionary

from conformance.languages.typescript.interpreter.library.home import InHome
from conformance.languages.typescript.interpreter.states import CONTENT
from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    OPAQUE,
    UNDEFINED,
    Array,
    Getter,
    Model,
    Object,
    Opaque,
    Place,
    Runtime,
    Value,
)

_ALWAYS_SET = ("PATH", "PWD", "USER", "SHELL", "TEMP")
_HOMES = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA")
_singletons: WeakKeyDictionary[Runtime, dict[str, Value]] = WeakKeyDictionary()


def once(rt: Runtime, name: str, make: Callable[[], Value]) -> Value:
    """What exists once in a process."""
    made = _singletons.setdefault(rt, {})
    if name not in made:
        made[name] = make()
    return made[name]


class Settings(Object):
    """Each property is a default, and any other is unset."""

    __slots__ = ()

    def __init__(self, rt: Runtime, place: Place, defaults: dict[str, Value]) -> None:
        super().__init__(rt.clock, {name: it for name, it in defaults.items() if it is not UNDEFINED}, place)
        self.assumed = frozenset(name for name, it in defaults.items() if not isinstance(it, Opaque))

    def member(self, rt: Runtime, key: str) -> Value:
        if key in ("then", "hasOwnProperty"):
            return ABSENT
        rt.use_assumption(self, key)
        return UNDEFINED


class Program(Opaque):
    """The path of Node or of the script, which is no option."""

    __slots__ = ()


def command_line(rt: Runtime, items: Iterable[Value] = ()) -> Array:
    """Arguments of the process, of which the user gave none."""
    arguments = Array(rt.clock, items)
    arguments.assumed = frozenset([CONTENT])
    return arguments


def is_command_line(value: Value) -> bool:
    return isinstance(value, Array) and all(isinstance(it, Program) for it in value.items)


def _environment(rt: Runtime, place: Place) -> Value:
    known = dict.fromkeys(_ALWAYS_SET, OPAQUE) | dict.fromkeys(_HOMES, InHome(place))
    environment = Settings(rt, place, known)
    environment.born = 0
    return environment


GETTERS: dict[str, Model] = {
    "process.env": Getter(lambda rt, place: once(rt, "env", lambda: _environment(rt, place))),
    "process.argv": Getter(lambda rt, place: command_line(rt, (Program(place), Program(place)))),
}
