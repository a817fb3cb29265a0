"""Names that both APIs accept, for tools and for the requests of a batch."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from typing import Any

from conformance.llm.messages import Request

_REFUSED = re.compile(r"[^A-Za-z0-9_-]")
_LONGEST = 64


class WireNames:
    """Tool names, mapped one to one and kept as close to the originals as the APIs allow."""

    def __init__(self, names: Iterable[str]) -> None:
        ordered = sorted(set(names))
        self._given = {name: name for name in ordered if name and _plain(name) == name}
        for name in ordered:
            if self._given.get(name) != name:
                self._given[self._free_name(name)] = name
        self._sent = {given: sent for sent, given in self._given.items()}

    def _free_name(self, name: str) -> str:
        candidate = _plain(name)
        while not candidate or candidate in self._given:
            candidate = _with_digest(f"{name}_{candidate}")
        return candidate

    def sent(self, name: str) -> str:
        return self._sent[name]

    def given(self, name: str) -> str:
        """A name that the model invented comes back as it is."""
        return self._given.get(name, name)

    def definition(self, tool: Mapping[str, Any], schema_key: str) -> dict[str, Any]:
        """An MCP tool as the APIs take it. Its schema is what is under test, so it goes unchanged."""
        described = {"description": tool["description"]} if tool.get("description") else {}
        schema = tool.get("inputSchema") or {"type": "object", "properties": {}}
        return {"name": self.sent(tool["name"]), **described, schema_key: schema}


def tool_names(request: Request) -> WireNames:
    called = [call.name for message in request.messages for call in message.tool_calls]
    return WireNames([*(tool["name"] for tool in request.tools), *called])


def _plain(name: str) -> str:
    return _REFUSED.sub("_", name)[:_LONGEST]


def standalone_name(name: str) -> str:
    """An accepted name that depends on no other, so that part of a batch can be resumed."""
    return name if name and _plain(name) == name else _with_digest(name)


def _with_digest(name: str) -> str:
    return f"{_plain(name)[: _LONGEST - 13]}_{hashlib.sha256(ascii(name).encode()).hexdigest()[:12]}"
