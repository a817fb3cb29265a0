"""What a framework's module is given, and what it gives back."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Protocol

from msgspec import Struct

from conformance.languages.java.interpreter.constants import Values
from conformance.languages.java.symbols.names import Names
from conformance.languages.java.syntax.declarations import Class, JavaFile, Method
from conformance.languages.java.syntax.literals import Constant
from conformance.model.facts import Failure, Handler, Name, Primitive, Text, Unknown
from conformance.model.spans import Span
from conformance.source.files import SourceFile


class Steps(Protocol):
    @property
    def release(self) -> int | None:
        """Of Java, if the build says which."""

    def compiles(self, file: SourceFile) -> bool:
        """Whether the build is sure to."""

    def may_supply(self, name: str) -> bool:
        """Whether a package of the project may have a type of that name that no source at hand declares."""

    @property
    def is_closed(self) -> bool:
        """Nothing is generated, or taken from a module that is not at hand."""

    @property
    def drops_parameter_names(self) -> bool: ...

    @property
    def is_unindexed(self) -> bool:
        """It is a plain library of Quarkus applications, none of which looks for beans in it."""


class Project(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def steps(self) -> Steps: ...

    def version(self, framework: "Framework") -> str:
        """As the dependency declares it, or ""."""

    def declares(self, framework: "Framework") -> bool | None:
        """Whether the build declares its server; None when there is no build file, or it does not tell."""

    def configures(self, prefix: str) -> bool: ...

    def sets(self, key: str) -> bool:
        """Under any profile, and in any spelling that binds to the key."""

    def text(self, key: str) -> str | None:
        """The key's one value in production, as written."""

    def place(self, key: str) -> Span | None:
        """Where that value is written."""

    def values_under(self, prefix: str) -> list[str]:
        """In lower case, under any profile."""

    def resources(self, pattern: re.Pattern[str]) -> list[SourceFile]:
        """The files of that name at the root of the class path."""

    def resource(self, path: str) -> SourceFile | None:
        """The file at that place on the class path."""

    def build_mentions(self, text: str) -> bool: ...

    def setting(self, key: str, default: str) -> Name:
        """In lower case. Unknown when it depends on the profile or the environment."""


class Sources(Struct, frozen=True):
    files: list[JavaFile]  # those of one build module that were asked for
    names: Names
    values: Values
    project: Project
    worked_out: dict[type, Any] = {}  # what a framework keeps between its questions

    @property
    def classes(self) -> list[Class]:
        return [owner for file in self.files for owner in file.types]


class Declaration(Struct, frozen=True):
    primitive: Primitive
    adapter: Class
    method: Method  # its handler, or the method that registers it
    server: str = ""  # "" for the module's default server


class Instructions(Struct, frozen=True):
    text: Text = None
    location: Span | None = None


class Framework(Struct, frozen=True, kw_only=True):
    name: str
    expected: str  # the dependency to suggest
    artifacts: re.Pattern[str]  # every group:artifact that provides it
    server_artifacts: re.Pattern[str] | None = None  # if clients use some of those: the ones they do not
    packages: Mapping[str, frozenset[str]]  # its types, for wildcard imports
    constants: Mapping[str, Constant]
    declarations: Callable[[Sources], Iterator[Declaration]]
    instructions: Callable[[Sources, str], Instructions | None] = lambda sources, server: None
    refusals: Callable[[Sources], Iterable[Failure]] = lambda sources: ()  # by its build or its start
    refuses_null: bool = False  # a handler that returns null leaves the client with no answer


def configured_instructions(project: Project, key: str) -> Instructions | None:
    if not project.sets(key):
        return None
    text = project.text(key)
    # A placeholder, an escape or a block scalar is not served as it is written.
    as_written = text is not None and not re.search(r"\$\{|\\|\A[|>]", text)
    return Instructions(text or None if as_written else Unknown(key), project.place(key))


def handler_of(method: Method) -> Handler:
    return Handler(method.key, method.name, method.owner.file.span(method.identifier))
