"""What each language must know how to do to a handler's signature, and to what a tool declares."""

from typing import Any, Literal, Protocol

from msgspec import Struct

from conformance.model.facts import Data
from conformance.model.spans import Edit, Span

Holds = Literal["text", "number", "other"]


class Parameter(Struct, frozen=True):
    name: str  # in the code, which a client may know by another
    location: Span
    holds: Holds  # "text": any string at all, since nothing in the signature narrows it


class Signature(Protocol):
    """Edits one handler. Each method raises DoesNotFit where the code has another shape."""

    @property
    def extent(self) -> Span:
        """The whole definition, with its annotations or decorators."""

    @property
    def parameters(self) -> list[Parameter]: ...

    @property
    def is_asynchronous(self) -> bool:
        """Whether it runs on an event loop."""

    def make_asynchronous(self) -> list[Edit]: ...

    def decorate(self, decorator: str) -> Edit:
        """Adds an annotation, or an innermost decorator."""

    def add(self, name: str, declared_type: str, default: str, description: str) -> list[Edit]: ...

    def remove(self, name: str) -> list[Edit]:
        """The body keeps a local variable of that name."""

    def rename(self, name: str, public: str, description: str = "") -> list[Edit]:
        """`description` is the one that is served, to write again where the edit would lose it."""

    def retype(self, name: str, declared_type: str) -> list[Edit]: ...

    def extend_schema(self, name: str, fragment: Data, description: str = "") -> list[Edit]: ...


class Listing(Protocol):
    """Edits what one tool declares, by its framework's own means, or raises DoesNotFit."""

    def write_annotations(self, values: Data) -> Edit:
        """Replaces them all. With no value, the tool declares none."""

    def set_output_schema(self, schema: Data | None) -> Edit:
        """None: the framework makes it from the handler's result type."""

    def remove_output_schema(self) -> Edit: ...

    def input_schema(self) -> tuple[Span, Any]:
        """Where a hand-written input schema is, and what it says."""

    def schema_literal(self, schema: Any) -> str: ...

    def extend_property(self, argument: str, fragment: Data) -> list[Edit]:
        """Nothing where the argument's schema is made from the handler's signature."""
