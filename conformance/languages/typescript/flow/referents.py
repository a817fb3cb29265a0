"""What an expression may stand for, as far as that tells which code a call runs."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from conformance.languages.printing import StdoutUse
from conformance.languages.typescript.flow.scopes import Scopes, scopes_of
from conformance.languages.typescript.interpreter.values import Scope
from conformance.languages.typescript.syntax.parsing import Node
from conformance.source.files import SourceFile


class Frame:
    """A function or a module, with what its caller gives it. Equal ones are the same object."""

    __slots__ = ("depth", "file", "given", "node", "outer", "scope", "scopes", "this")

    def __init__(
        self,
        file: SourceFile,
        node: Node,
        outer: "Frame | None",
        given: "tuple[Referents, ...]",
        this: "Referents",
        scope: Scope | None,
    ) -> None:
        self.file, self.node, self.outer, self.given, self.this = file, node, outer, given, this
        self.scope = scope  # where start-up left its variables
        self.scopes: Scopes = scopes_of(file)
        inner = (depth_of(it) for each in (*given, this) for it in each)
        self.depth: int = max((outer.depth if outer else 0, *inner))


class _Referent(Struct, frozen=True, cache_hash=True):
    pass


class Library(_Referent, frozen=True):
    """Named as `interpreter.values.External` is."""

    name: str
    stdout: StdoutUse = ""  # of a logger


class Written(_Referent, frozen=True):
    """A function, a class, an object, an array, an enumeration or a string, where it is written."""

    node: Node
    frame: Frame
    this: "Referents" = ()


class Instance(_Referent, frozen=True):
    of: Written
    given: "tuple[Referents, ...]" = ()


class Namespace(_Referent, frozen=True):
    file: SourceFile


class Live(_Referent, frozen=True):
    """An object that start-up made."""

    value: Any


Referent = Library | Written | Instance | Namespace | Live
Referents = tuple[Referent, ...]  # empty when nothing is known


def distinct(found: Iterable[Referent]) -> Referents:
    return tuple(dict.fromkeys(found))


def depth_of(referent: Referent) -> int:
    if isinstance(referent, Instance):
        return max((depth_of(referent.of), *(depth_of(it) + 1 for each in referent.given for it in each)))
    if isinstance(referent, Written):
        return max((referent.frame.depth + 1, *map(depth_of, referent.this)))
    return 0
