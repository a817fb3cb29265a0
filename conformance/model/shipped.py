"""The files that go with a server's code. Names are relative to the tree's root."""

from typing import Protocol


class Shipped(Protocol):
    def resources(self, name: str, *, in_package: bool) -> tuple[str, ...]:
        """Each file that a resource of this name may be. Empty when a library may hold it."""

    def package(self, name: str) -> str | None:
        """The folder of one of the project's packages."""

    def text(self, name: str) -> str | None:
        """None when the file cannot be read, or may be another by the time that the server runs."""

    def lacks(self, name: str) -> bool:
        """It is not there, and nothing in sight may supply it."""

    def may_add(self, key: str) -> bool:
        """Some code may store this key in a map, or asks whether it is there."""

    def mentions(self, pattern: str) -> bool:
        """Some source has a match."""
