"""What the interpreter computes with. Strings, numbers and containers are Python's own."""

import ast
from collections.abc import Callable, Iterable
from typing import Any, Literal

from msgspec import Struct

from conformance.languages.meter import CHARACTERS_AN_ELEMENT, ELEMENTS_A_STEP, afford
from conformance.languages.python.syntax.parsing import FunctionNode, name_span
from conformance.source.files import SourceFile

Value = Any

MAX_OPTIONS = 16
_MAX_NESTING = 64
_FREE_TO_COPY = 8 * CHARACTERS_AN_ELEMENT * ELEMENTS_A_STEP  # a plain copy of less costs no step
_MAX_TYPE_SIZE = 1_000
SCALARS = (str, int, float, bytes, type(None))
CONTAINERS = (list, tuple, dict, set, frozenset)
DATA = (*SCALARS, *CONTAINERS)
TEXTS = (str, bytes)


class Opaque:
    """A value that could not be worked out, and the expression where that happened."""

    __slots__ = ("file", "node")

    def __init__(self, node: ast.expr | None = None, file: SourceFile | None = None) -> None:
        self.node = node
        self.file = file


OPAQUE = Opaque()
ABSENT = Opaque()  # no value at all: an unset variable, or an element that is not there


class OneOf(Opaque):
    """One of a few values. With ABSENT among them, it is an element that may not be there."""

    __slots__ = ("options",)

    def __init__(self, options: tuple[Value, ...]) -> None:
        super().__init__()
        self.options = options


ANY_NUMBER = OneOf((OPAQUE, ABSENT))  # the elements of a collection that is not known


class External(Opaque):
    """Something of a library, known by its dotted name alone.

    The result of a call keeps the name of what was called, which is how a receiver gets its type.
    """

    __slots__ = ("made_from", "name")

    def __init__(self, name: str, made_from: tuple[Value, ...] | None = None) -> None:
        self.node = self.file = None
        self.name = name
        self.made_from = made_from  # the arguments, once it is the result of a call


TextKind = Literal["literal", "computed", "docstring", "prose", "identifier"]


class Traced(str):
    """A string that knows which expression gave it, so that a mutant can change it there."""

    __slots__ = ("assumed", "file", "kind", "node")
    assumed: bool
    file: SourceFile
    kind: TextKind
    node: Any


def traced(text: str, node: ast.AST, file: SourceFile, kind: TextKind, assumed: bool = False) -> Traced:
    if len(text) >= _FREE_TO_COPY:
        afford(characters=len(text) // 8)
    result = Traced(text)
    result.node, result.file, result.kind, result.assumed = node, file, kind, assumed
    return result


def same_origin(text: str, original: Value) -> str:
    """For a change of white space only, which a new text would go through as well."""
    if isinstance(original, Traced):
        return traced(text, original.node, original.file, original.kind, original.assumed)
    return text


class Namespace:
    __slots__ = ("assumed", "born", "values")

    def __init__(self, born: int = 0) -> None:
        self.values: dict[str, Value] = {}  # `globals()` and `locals()` let in keys that are not strings
        self.assumed: set[str] = set()  # names whose value depends on an optional setting
        self.born = born  # the machine's clock; a branch need not undo what it created itself


class Scope(Namespace):
    __slots__ = ("called_at", "function", "in_class", "module", "outer", "parent")

    def __init__(self, born: int, module: "Module", parent: "Scope | None") -> None:
        super().__init__(born)
        self.module = module
        self.parent = parent
        self.function: Function | None = None
        self.called_at: Arguments | None = None  # the call that ran that function
        self.in_class = False
        self.outer: dict[str, Scope] = {}  # `global` and `nonlocal`


class Module(Scope):
    """A file of the project, or a folder without `__init__.py` (then `tree` is empty)."""

    __slots__ = ("broken", "file", "folder", "name", "star_sources", "tree")

    def __init__(self, born: int, name: str, file: SourceFile, folder: str | None) -> None:
        super().__init__(born, self, None)
        self.name = name
        self.file = file
        self.folder = folder  # where its submodules are, if it is a package
        self.tree = ast.Module([], [])
        self.broken = False
        self.star_sources: list[External] = []


class Deferred:
    """An imported name that is looked up on first use: under TYPE_CHECKING, or in an import cycle."""

    __slots__ = ("resolve",)

    def __init__(self, resolve: Callable[[], Value]) -> None:
        self.resolve = resolve


class Function(Namespace):
    __slots__ = ("binding", "closure", "defaults", "is_cached", "is_entry", "node", "options", "owner")

    def __init__(self, born: int, node: FunctionNode, closure: Scope, defaults: dict[str, Value]) -> None:
        super().__init__(born)
        self.node = node
        self.closure = closure
        self.defaults = defaults
        self.binding: Literal["method", "static", "class", "property"] = "method"
        self.owner: Class | None = None
        self.is_cached = False
        self.is_entry = False  # a command-line library will call it
        self.options: dict[str, Value] = {}  # what that library passes when no flag is given

    @property
    def name(self) -> str:
        return "<lambda>" if isinstance(self.node, ast.Lambda) else self.node.name

    @property
    def file(self) -> SourceFile:
        return self.closure.module.file


class Class(Scope):
    __slots__ = (
        "_library_bases",
        "ancestry",
        "annotations",
        "is_record",
        "members",
        "metaclass",
        "node",
        "subclasses",
    )

    def __init__(self, born: int, node: ast.ClassDef, parent: Scope, bases: Iterable[Value]) -> None:
        super().__init__(born, parent.module, parent)
        self.in_class = True
        self.node = node
        self.annotations: dict[str, ast.AnnAssign] = {}
        self.members: list[Instance] | None = None  # of an enum
        self.subclasses: list[Class] = []
        line: list[Value] = [self]
        for base in bases:
            inherited = base.ancestry if isinstance(base, Class) else [base]
            line = [known for known in line if not any(known is other for other in inherited)] + inherited
        self.ancestry: list[Value] = line
        self._library_bases = {base.name for base in line if isinstance(base, External)}
        inherited_metaclasses = (it.metaclass for it in line[1:] if isinstance(it, Class))
        self.metaclass: Class | None = next(filter(None, inherited_metaclasses), None)  # the project's own
        self.is_record: bool = any(isinstance(base, Class) and base.is_record for base in line[1:])

    def inherits(self, *names: str) -> bool:
        return not self._library_bases.isdisjoint(names)

    def method(self, name: str) -> Function | None:
        """As the project defines it, here or in a base."""
        for base in self.ancestry:
            if isinstance(base, Class) and isinstance(found := base.values.get(name), Function):
                return found
        return None

    def is_made_by(self, metaclass: "Class | None") -> bool:
        return self.metaclass is not None and metaclass in self.metaclass.ancestry

    def fields(self) -> dict[str, "Class"]:
        """Annotated attributes in order, each with the class that declares it."""
        classes = (base for base in reversed(self.ancestry) if isinstance(base, Class))
        return {name: base for base in classes for name in base.annotations}


class Instance(Namespace):
    """An object of a project's class, or of a library class that is modelled."""

    __slots__ = ("cls", "site", "state")

    def __init__(self, born: int, cls: Class | External, site: "Arguments | None" = None) -> None:
        super().__init__(born)
        self.cls = cls
        self.site = site  # the call that built it
        self.state: Any = None  # belongs to the model of its library class

    def is_a(self, *names: str) -> bool:
        return self.cls.inherits(*names) if isinstance(self.cls, Class) else self.cls.name in names


class Bound:
    """A method with its receiver, or a `functools.partial`."""

    __slots__ = ("callee", "keywords", "leading")

    def __init__(self, callee: Value, leading: tuple[Value, ...], keywords: dict[str, Value] | None = None):
        self.callee = callee
        self.leading = leading
        self.keywords = keywords  # None for a method


class Native:
    """A callable that the interpreter provides."""

    __slots__ = ("run",)

    def __init__(self, run: Callable[["Arguments"], Value]) -> None:
        self.run = run


class Subscripted(Opaque):
    """A type such as `list[str]`, `Annotated[...]` or `A | B`."""

    __slots__ = ("items", "origin", "size")

    def __init__(self, origin: Value, items: tuple[Value, ...]) -> None:
        super().__init__()
        size = 1 + sum(it.size for it in (origin, *items) if isinstance(it, Subscripted))
        if size > _MAX_TYPE_SIZE:  # one that is made of two of the last doubles each time
            origin, items = OPAQUE, (OPAQUE,)
        self.origin = origin
        self.items = items
        self.size: int = size if size <= _MAX_TYPE_SIZE else _MAX_TYPE_SIZE


# For tests on every element of a collection, where `isinstance` would take several times as long.
OPAQUE_TYPES = frozenset([Opaque, OneOf, External, Subscripted])
STRING_TYPES = frozenset([str, Traced])
SCALAR_TYPES = frozenset([*SCALARS, bool, Traced])


class Yielded(list[Value]):
    """All that a generator gave."""


class Arguments(Struct, eq=False):
    positional: list[Value]
    keywords: dict[str, Value]
    node: ast.expr  # the call, or the decorator
    file: SourceFile
    decorated: ast.stmt | None = None
    is_open: bool = False  # a `*` or `**` of unknown content may give any other argument
    settled_by_default: frozenset[int | str] = frozenset()  # positions and keywords

    def get(self, position: int | None, keyword: str, default: Value = None) -> Value:
        if position is not None and position < len(self.positional):
            return self.positional[position]
        return self.keywords.get(keyword, OPAQUE if self.is_open else default)

    def has_unset_setting(self) -> bool:
        """Whether an argument is None for want of a setting. A text made from it is not known."""
        keys = self.settled_by_default
        return any(
            (self.get(key, "", OPAQUE) if isinstance(key, int) else self.get(None, key, OPAQUE)) is None
            for key in keys
        )

    def replaced(self, positional: list[Value], keywords: dict[str, Value] | None = None) -> "Arguments":
        """Other values from the same place in the source."""
        return Arguments(positional, keywords or {}, self.node, self.file, self.decorated)

    def shifted(self, leading: tuple[Value, ...] = (), dropped: int = 0) -> "Arguments":
        positional = [*leading, *self.positional[dropped:]]
        copy = Arguments(positional, self.keywords or {}, self.node, self.file, self.decorated, self.is_open)
        if self.settled_by_default:
            step = len(leading) - dropped
            copy.settled_by_default = frozenset(
                key + step if isinstance(key, int) else key for key in self.settled_by_default
            )
        return copy


def call_at(function: Function) -> Arguments:
    """A call without arguments that the source does not spell out, placed at the function's name."""
    name = name_span(function.file, function.node)
    start = len(function.file.line(name.line)[: name.column - 1].encode())
    place = ast.Name(function.name, ast.Load(), lineno=name.line, end_lineno=name.line, col_offset=start)
    place.end_col_offset = start + len(function.name.encode())
    return Arguments([], {}, place, function.file)


def options_of(value: Value) -> tuple[Value, ...]:
    return value.options if type(value) is OneOf else (value,)


def _same(left: Value, right: Value) -> bool:
    if left is right:
        return True
    if isinstance(left, str):
        return isinstance(right, str) and left == right
    if type(left) is not type(right) or left is ABSENT or right is ABSENT:
        return False
    if isinstance(left, External):
        return left.name == right.name and (left.made_from is None) == (right.made_from is None)
    return type(left) is Opaque or (isinstance(left, SCALARS) and bool(left == right))


def either(values: Iterable[Value]) -> Value:
    distinct: list[Value] = []
    for value in values:
        if not distinct and type(value) is not OneOf:  # most often it is the only one
            distinct.append(value)
            continue
        options = options_of(value)
        afford(len(options) * len(distinct))
        for option in options:
            for known in distinct:
                if _same(option, known):
                    break
            else:
                distinct.append(option)
        if len(distinct) > MAX_OPTIONS:
            distinct = [OPAQUE, ABSENT] if any(known is ABSENT for known in distinct) else [OPAQUE]
    if len(distinct) == 1:
        return distinct[0]
    return OneOf(tuple(distinct)) if distinct else OPAQUE


def maybe(element: Value) -> Value:
    options = options_of(element)
    if ABSENT in options:
        return element
    return OneOf((*options, ABSENT) if len(options) < MAX_OPTIONS else (OPAQUE, ABSENT))


def is_uncertain(element: Value) -> bool:
    return type(element) is OneOf and ABSENT in element.options


def when_present(element: Value) -> Value:
    if type(element) is not OneOf:
        return element
    options = tuple(option for option in element.options if option is not ABSENT)
    return OneOf(options) if len(options) > 1 else options[0] if options else OPAQUE


def is_complete(collection: Value) -> bool:
    """Whether it is known which elements, or which keys, it has."""
    if not afford(len(collection)):
        return False
    if isinstance(collection, dict):
        for key, item in collection.items():
            if type(key) in OPAQUE_TYPES or (type(item) is OneOf and ABSENT in item.options):
                return False
        return True
    return not any(map(is_uncertain, collection))


def is_plain(value: Value, room: int = 20_000) -> bool:
    """Whether it is ordinary data throughout, and small enough to hand to Python's own functions."""
    return is_small(value, room, SCALARS)


def is_small(value: Value, room: int, leaves: tuple[type, ...] = (object,)) -> bool:
    """Whether it can be written out in full: it may contain itself, or the same part very many times."""
    level = [value]
    for _ in range(_MAX_NESTING):
        inner: list[Value] = []
        for item in level:
            if isinstance(item, TEXTS):
                room -= len(item) // 64
            elif isinstance(item, CONTAINERS):
                room -= len(item) + 1
                if room < 0 or not afford(len(item)):
                    return False
                inner += item
                if isinstance(item, dict):
                    inner += item.values()
            elif not isinstance(item, leaves):
                return False
        if room < 0:
            return False
        if not inner:
            return True
        level = inner
    return False


def primitive(value: Value) -> Value:
    """The string or number that a member of a `str` or `int` enum stands for; else the value itself."""
    if type(value) is Instance and value.is_a("builtins.str", "builtins.int", "enum.StrEnum", "enum.IntEnum"):
        return value.values.get("value", OPAQUE)
    return value
