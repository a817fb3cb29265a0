"""What the interpreter computes with. Strings, numbers and truth values are Python's own; None is null."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NoReturn, Protocol

from msgspec import Struct

from conformance.languages.budget import Condition as Condition
from conformance.languages.typescript.syntax.parsing import Node, span_of, text_of
from conformance.model.facts import Unknown
from conformance.model.spans import Span
from conformance.source.files import SourceFile

Value = Any
MAX_OPTIONS = 16
_MAX_QUOTED = 80


class Place(Struct, frozen=True):
    file: SourceFile
    node: Node

    @property
    def span(self) -> Span:
        return span_of(self.file, self.node)


class _Undefined:
    __slots__ = ()

    def __bool__(self) -> bool:
        return False


UNDEFINED = _Undefined()


class Opaque:
    """A value that could not be worked out, and the expression where that happened."""

    __slots__ = ("place",)

    def __init__(self, place: Place | None = None) -> None:
        self.place = place

    def as_unknown(self) -> Unknown:
        return Unknown(" ".join(text_of(self.place.node).split())[:_MAX_QUOTED] if self.place else "")


OPAQUE = Opaque()
ABSENT = Opaque()  # no value at all: an element or a property that is not there


class OneOf(Opaque):
    """One of a few values. With ABSENT among them, it is an element or a property that may not be there."""

    __slots__ = ("options",)

    def __init__(self, options: tuple[Value, ...]) -> None:
        super().__init__()
        self.options = options


ANY_NUMBER = OneOf((OPAQUE, ABSENT))  # as an element: any number of unknown ones


class External(Opaque):
    """Something of a library or of the platform, known by its name alone.

    The name is the module's specifier without `node:` and `.js`, then the members, with `default` left out:
    `fs/promises.readFile`, `zod.z.string`, `console.log`. The result of a call keeps the callee's name.
    """

    __slots__ = ("made_from", "name")

    def __init__(
        self, name: str, made_from: tuple[Value, ...] | None = None, place: Place | None = None
    ) -> None:
        super().__init__(place)
        self.name = name
        self.made_from = made_from  # the arguments, once it is the result of a call


class Library(External):
    """A whole module that is not read."""

    __slots__ = ()


class Traced(str):
    """A string that knows which expression gave it, so that a mutant can change it there."""

    __slots__ = ("assumed", "is_literal", "place")
    place: Place
    is_literal: bool
    assumed: bool  # it depends on an optional setting left unset


_BY_VALUE = frozenset({str, Traced, int, float})


def traced(text: str, place: Place, *, is_literal: bool = False, assumed: bool = False) -> Traced:
    result = Traced(text)
    result.place, result.is_literal, result.assumed = place, is_literal, assumed
    return result


class Object:
    """Change one only through the Runtime, so that a branch can be undone. Models subclass it."""

    __slots__ = ("assumed", "born", "is_open", "place", "places", "properties", "prototype", "unlisted")

    def __init__(self, born: int = 0, properties: dict[str, Value] | None = None, place: Place | None = None):
        self.born = born  # the runtime's clock; a branch need not undo what it created itself
        self.properties = {} if properties is None else properties
        self.place = place  # the literal or the call that made it
        self.places: dict[str, Place] = {}  # the expression that gave each property
        self.prototype: Value = None  # an External for an object whose class extends a library's
        self.is_open = False  # it may have other properties, as after spreading something unknown
        self.unlisted: frozenset[str] = frozenset()  # the properties that are not enumerable
        self.assumed: frozenset[str] = frozenset()  # the properties that an optional setting decides

    def member(self, rt: "Runtime", key: str) -> Value:
        """What a model supplies when neither the object nor its prototypes have the key."""
        return ABSENT


class Accessor(Struct, frozen=True, eq=False):
    """As a property: its getter and its setter. Runtime.get and Runtime.put call them."""

    read: Value = None
    write: Value = None


class Array(Object):
    __slots__ = ("items",)

    def __init__(self, born: int = 0, items: Iterable[Value] = (), place: Place | None = None) -> None:
        super().__init__(born, None, place)
        self.items = list(items)


class Keyed(Object):
    """A Map, or a Set, whose entries hold their own keys. An unknown entry has the key ANY_NUMBER."""

    __slots__ = ("entries", "is_set")

    def __init__(self, born: int = 0, *, is_set: bool = False) -> None:
        super().__init__(born)
        self.entries: dict[Value, Value] = {}
        self.is_set = is_set


class Pattern(Object):
    """A regular expression."""

    __slots__ = ("flags", "source")

    def __init__(self, source: str, flags: str = "") -> None:
        super().__init__()
        self.source, self.flags = source, flags


class Promise(Object):
    """Already settled: an async function runs to its end when it is called."""

    __slots__ = ("value",)

    def __init__(self, value: Value) -> None:
        super().__init__()
        self.value = value


class Rejected(Promise):
    """Awaiting it throws."""

    __slots__ = ("thrown",)

    def __init__(self, thrown: Value) -> None:
        super().__init__(OPAQUE)
        self.thrown = thrown


class Scope(Object):
    """Variables, as properties."""

    __slots__ = ("module", "parent")

    def __init__(self, born: int, module: "Module", parent: "Scope | None") -> None:
        super().__init__(born)
        self.module = module
        self.parent = parent


class Module(Scope):
    __slots__ = ("exports", "file")

    def __init__(self, born: int, file: SourceFile) -> None:
        super().__init__(born, self, None)
        self.file = file
        self.exports: Value = Object(born)  # read its members with Runtime.get


class Function(Object):
    """A function, an arrow, a method or a class of the project."""

    __slots__ = ("closure", "home", "name", "node")

    def __init__(self, born: int, node: Node, closure: Scope, name: str = "") -> None:
        super().__init__(born, None, Place(closure.module.file, node))
        self.node = node
        self.closure = closure
        self.name = name
        self.home: Object | None = None  # of a method: where `super` starts

    @property
    def file(self) -> SourceFile:
        return self.closure.module.file


class Bound(Object):
    """What `bind` gives."""

    __slots__ = ("callee", "leading", "this")

    def __init__(self, callee: Value, this: Value, leading: tuple[Value, ...] = ()) -> None:
        super().__init__()
        self.callee, self.this, self.leading = callee, this, leading


class Arguments:
    __slots__ = (
        "assumed",
        "is_new",
        "is_open",
        "place",
        "places",
        "this",
        "uncertain",
        "values",
        "was_assuming",
    )

    def __init__(self, values: Sequence[Value], place: Place, this: Value = UNDEFINED) -> None:
        self.values = values
        self.place = place  # the call
        self.this = this  # under `super(...)`, the object of the project's subclass
        self.places: Sequence[Place | None] = ()  # of the values, as far as they are written there
        self.is_new = False
        self.is_open = False  # a spread of unknown content may give more values
        self.uncertain: Sequence[
            Value
        ] = ()  # those further values, as elements, if anything is known of them
        self.assumed: Collection[int] = ()  # the positions that an optional setting decides
        self.was_assuming: bool | None = None  # before they were evaluated; None if a model made them

    def get(self, position: int) -> Value:
        if position < len(self.values):
            return self.values[position]
        return OPAQUE if self.is_open else UNDEFINED


Run = Callable[["Runtime", Arguments], Value]


class Native(Object):
    """A function or a constructor that a model provides."""

    __slots__ = ("run",)

    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run = run


class Getter(Struct, frozen=True):
    """As a model: a value rather than a function, such as `process.env`."""

    value: Callable[["Runtime", Place], Value]


Model = Run | Getter  # by the name of an External


class Thrown(Exception):
    """The project's code throws."""

    def __init__(self, value: Value, place: Place | None = None) -> None:
        self.value = value
        self.place = place


class Exited(Thrown):
    """The process ends, which nothing catches."""


class Runtime(Protocol):
    """What models of libraries may ask of the interpreter."""

    clock: int
    conditions: tuple[Condition, ...]
    assuming: bool  # the expression being read has used an optional setting: a model of one sets it

    @property
    def exhausted(self) -> bool: ...

    def afford(self, elements: int) -> bool:
        """Charges for work that is about to be done. If it is refused, its result is unknown."""

    def progress(self) -> None:
        """Something was registered, so the work that led here was not wasted."""

    def call(self, callee: Value, arguments: Arguments) -> Value: ...

    def get(self, target: Value, key: Value, place: Place | None = None) -> Value: ...

    def put(self, target: Value, key: Value, value: Value) -> None:
        """ABSENT deletes the property."""

    def own_keys(self, target: Value) -> list[str] | None:
        """None when there may be others."""

    def will_change(self, collection: Array | Keyed) -> None:
        """Before its items or entries are changed in place."""

    def elements(self, iterable: Value) -> list[Value]:
        """Some may be a OneOf with ABSENT."""

    def each(self, elements: Iterable[Value], visit: Callable[[Value], object]) -> None:
        """Visits those that may not be there under a condition."""

    def truth(self, value: Value) -> bool | None: ...

    def to_text(self, value: Value) -> str | Opaque: ...

    def fork(self, branches: Sequence[Callable[[], Value]]) -> Value:
        """Takes every branch, and gives what any of them may."""

    def escape(self, values: Iterable[Value]) -> None:
        """They were handed to code that is not read, which may call or change them."""

    def throw(self, message: str, place: Place) -> NoReturn: ...

    def version_of(self, package: str, file: SourceFile) -> str | None:
        """Of a package that the file imports: the locked version, or else the declared range."""

    def use_assumption(self, holder: Object, name: str) -> None:
        """The property is an optional setting, or depends on one."""

    def names_in(self, path: str) -> list[str]:
        """What a folder of the project holds."""

    def find(self, path: str) -> SourceFile | None:
        """A file of the project, by an absolute path as `__dirname` and `import.meta` give them."""


def either(values: Iterable[Value]) -> Value:
    distinct: dict[object, Value] = {}
    for value in values:
        for option in value.options if isinstance(value, OneOf) else (value,):
            distinct.setdefault((option,) if type(option) in _BY_VALUE else id(option), option)
    options = list(distinct.values())
    if len(options) > MAX_OPTIONS:
        return ANY_NUMBER if any(it is ABSENT for it in options) else OPAQUE
    return options[0] if len(options) == 1 else OneOf(tuple(options)) if options else OPAQUE


def maybe(value: Value) -> Value:
    return either((value, ABSENT))


def is_same(first: Value, second: Value) -> bool:
    if isinstance(second, bool) or type(first) not in _BY_VALUE:
        return first is second
    return bool(first == second)
