"""Optional settings, which are taken to be unset: the environment and the command line."""

from collections.abc import Callable, Iterable
from weakref import WeakKeyDictionary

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
    traced,
)

_ALWAYS_SET = ("HOME", "PATH", "PWD", "USER", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "SHELL", "TEMP")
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
        super().__init__(rt.clock, None, place)
        for name, value in defaults.items():
            if value is not UNDEFINED:
                self.properties[name] = (
                    traced(value, place, assumed=True) if isinstance(value, str) else value
                )

    def member(self, rt: Runtime, key: str) -> Value:
        if key in ("then", "hasOwnProperty"):
            return ABSENT
        rt.assuming = True
        return UNDEFINED


class Program(Opaque):
    """The path of Node or of the script, which is no option."""

    __slots__ = ()


class CommandLine(Array):
    """Arguments of the process, of which the user gave none."""

    __slots__ = ()

    def __init__(self, rt: Runtime, items: Iterable[Value]) -> None:
        super().__init__(rt.clock, items)


def _environment(rt: Runtime, place: Place) -> Value:
    environment = Settings(rt, place, dict.fromkeys(_ALWAYS_SET, OPAQUE))
    environment.born = 0
    return environment


GETTERS: dict[str, Model] = {
    "process.env": Getter(lambda rt, place: once(rt, "env", lambda: _environment(rt, place))),
    "process.argv": Getter(lambda rt, place: CommandLine(rt, (Program(place), Program(place)))),
}
