"""Catalogue rules. Knows nothing about MCP or files."""
from dataclasses import dataclass


class UnknownService(LookupError):
    pass


@dataclass(frozen=True)
class Service:
    name: str
    description: str
    owner: str


class Catalogue:
    def __init__(self, services: list[Service]):
        self._by_name = {s.name: s for s in services}

    def search(self, keyword: str) -> list[Service]:
        key = keyword.casefold()
        return [s for s in self._by_name.values() if key in f"{s.name} {s.description}".casefold()]

    def get(self, name: str) -> Service:
        try:
            return self._by_name[name.casefold()]
        except KeyError:
            raise UnknownService(f"No service named {name!r}; try find_service.") from None
