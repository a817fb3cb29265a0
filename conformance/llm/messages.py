"""What is sent to a model and what comes back, whichever API carries it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from msgspec import UNSET, UnsetType

from conformance.model.errors import UsageError

ErrorKind = Literal["url", "model", "key", "quota", "server", "timeout", "refused", "truncated", "malformed"]
# What a provider adds to a turn and wants back with it, such as signed reasoning, in its API's own form.
# UNSET is not encoded, so a conversation without any keeps the key under which its replies were saved.
Extras = dict[str, Any] | UnsetType


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    # What the model wrote, if that was not a JSON object. `arguments` is then empty.
    malformed_arguments: str | None = None


@dataclass(frozen=True)
class Message:
    """One turn. A `tool` turn holds the result of the call that `tool_call_id` names."""

    role: Literal["user", "assistant", "tool"]
    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None
    extras: Extras = UNSET


@dataclass(frozen=True)
class Request:
    system: str
    messages: Sequence[Message]
    # As in a tools/list result: `name`, `description`, `inputSchema`.
    tools: Sequence[Mapping[str, Any]] = ()
    # Sent as given, in strict mode: close every object and require all its properties.
    json_schema: Mapping[str, Any] | None = None
    max_tokens: int = 4096


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.input_tokens + other.input_tokens, self.output_tokens + other.output_tokens)


@dataclass(frozen=True)
class Reply:
    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    usage: Usage = Usage()
    extras: Extras = UNSET

    @property
    def is_empty(self) -> bool:
        return not (self.text.strip() or self.tool_calls)

    def as_message(self) -> Message:
        return Message("assistant", self.text, self.tool_calls, extras=self.extras)


class Model(Protocol):
    @property
    def name(self) -> str: ...

    def complete(self, request: Request) -> Reply:
        """Safe to call from several threads. Raises `ModelError` unless the reply is usable."""
        ...


class ModelError(UsageError):
    """No usable reply. `usage` is what was paid all the same, for a refusal or a cut-off reply."""

    def __init__(self, kind: ErrorKind, message: str, usage: Usage | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.usage = usage or Usage()

    def __reduce__(self) -> tuple[Any, ...]:
        return ModelError, (self.kind, str(self), self.usage)
