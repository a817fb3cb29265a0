"""The model client that every command shares. The SDKs are imported on connection only."""

from conformance.llm.batches import run_batch
from conformance.llm.client import connect
from conformance.llm.endpoint import Endpoint, endpoint_from_env
from conformance.llm.extra import import_extra
from conformance.llm.json_reply import json_in
from conformance.llm.messages import ErrorKind, Message, Model, ModelError, Reply, Request, ToolCall, Usage

__all__ = [
    "Endpoint",
    "ErrorKind",
    "Message",
    "Model",
    "ModelError",
    "Reply",
    "Request",
    "ToolCall",
    "Usage",
    "connect",
    "endpoint_from_env",
    "import_extra",
    "json_in",
    "run_batch",
]
