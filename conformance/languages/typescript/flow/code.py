"""A TypeScript server's units, functions and entries, by key."""

import re
from collections.abc import Iterable
from typing import Any

from conformance.languages.typescript.interpreter.values import Value
from conformance.model.code import Effect, Entry, Function, Summary, Unit
from conformance.model.outlines import Outline
from conformance.source.files import SourceFile


class ProjectCode:
    """Implements `model.code.Code`. The adapters are the files that declare primitives."""

    def __init__(
        self,
        interpreter: Any,
        resolver: Any,
        project: Any,
        handlers: Iterable[Value],
        adapter_files: Iterable[SourceFile],
    ) -> None:
        self.adapters: tuple[str, ...] = ()
        self.entries: tuple[Entry, ...] = ()

    def key_of(self, handler: Value) -> str:
        """The key of a handler, which may be any value."""
        return str(id(handler))

    def unit(self, key: str) -> Unit:
        raise KeyError(key)

    def function(self, key: str) -> Function | None:
        return None

    def summary(self, key: str) -> Summary:
        return Summary()

    def outline(self, key: str) -> Outline:
        return Outline()

    def declared(self) -> None:
        return None

    def may_hold(self, text: re.Pattern[str]) -> bool:
        return True

    def may_have(self, effect: Effect) -> bool:
        return True
