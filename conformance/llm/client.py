"""A model behind an endpoint."""

import re

from conformance.llm import chat_api, messages_api
from conformance.llm.endpoint import Endpoint
from conformance.llm.messages import Model, ModelError, Reply, Request
from conformance.llm.transport import Transport

_UNKNOWN_FIELD = re.compile(
    r"extra.(forbidden|input|field)|un(known|recogni[sz]ed|supported|expected)"
    r"|not (permitted|allowed|supported)",
    re.I,
)


class _MessagesModel:
    def __init__(self, endpoint: Endpoint) -> None:
        self.name = endpoint.model
        self._transport = Transport(endpoint)

    def complete(self, request: Request) -> Reply:
        return messages_api.decode(self._transport.post("", messages_api.encode(self.name, request)), request)


class _ChatModel:
    def __init__(self, endpoint: Endpoint) -> None:
        self.name = endpoint.model
        self._transport = Transport(endpoint)
        self._limit_field = endpoint.limit_field

    def complete(self, request: Request) -> Reply:
        if self._limit_field:
            return self._ask(request, self._limit_field)
        try:
            return self._ask(request, "max_completion_tokens")
        except ModelError as error:
            said = str(error)
            if not (
                error.kind == "server" and "max_completion_tokens" in said and _UNKNOWN_FIELD.search(said)
            ):
                raise
        self._limit_field = "max_tokens"
        return self._ask(request, self._limit_field)

    def _ask(self, request: Request, limit_field: str) -> Reply:
        answer = self._transport.post("", chat_api.encode(self.name, request, limit_field))
        return chat_api.decode(answer, request)


def connect(endpoint: Endpoint) -> Model:
    """Sends nothing yet. Raises `UsageError` if the `llm` extra is missing."""
    return _MessagesModel(endpoint) if endpoint.provider == "anthropic" else _ChatModel(endpoint)
