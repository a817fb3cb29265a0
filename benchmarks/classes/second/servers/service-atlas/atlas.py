"""The service catalogue; knows nothing of MCP."""
import json
from pathlib import Path


class UnknownService(LookupError):
    pass


class Atlas:
    def __init__(self, records: list[dict]):
        self._by_name = {r["name"].casefold(): r for r in records}

    @classmethod
    def load(cls, path: Path = Path(__file__).parent / "services.json") -> "Atlas":
        return cls(json.loads(path.read_text(encoding="utf-8")))

    def search(self, text: str) -> list[dict]:
        text = text.strip().casefold()
        return [r for key, r in self._by_name.items() if text in key or text in r["description"].casefold()]

    def get(self, name: str) -> dict:
        try:
            return self._by_name[name.casefold()]
        except KeyError:
            raise UnknownService(name) from None
