"""A model behind an endpoint."""

from conformance.llm import chat_api, messages_api
from conformance.llm.endpoint import Endpoint
from conformance.llm.messages import Model, Reply, Request
from conformance.llm.transport import Transport


class _RemoteModel:
    def __init__(self, endpoint: Endpoint) -> None:
        self.name = endpoint.model
        self._api = messages_api if endpoint.provider == "anthropic" else chat_api
        self._transport = Transport(endpoint)

    def complete(self, request: Request) -> Reply:
        answer = self._transport.post("", self._api.encode(self.name, request))
        reply: Reply = self._api.decode(answer, request)
        return reply


def connect(endpoint: Endpoint) -> Model:
    """Sends nothing yet. Raises `UsageError` if the `llm` extra is missing."""
    return _RemoteModel(endpoint)
