"""What servers give their clients, flattened so that two readings can be compared."""

from typing import Any

from conformance.checking.kinds.invisible import stray_positions
from conformance.model import subjects
from conformance.model.facts import Primitive, Reading, Server
from conformance.model.protocol import Json, Pointer, parts, prompt_shape, resource_shape, tool_shape

Contract = dict[Pointer, Any]  # a pointer starts with the rank of a server, then the key of a subject
_PROSE = ("description", "title", "instructions")


def contract_of(reading: Reading) -> Contract:
    """Prose is given without its hidden characters, so that to remove them is no change."""
    flat: Contract = {("problems",): len(reading.stray_problems)}
    for pointer, part in parts([_served(server) for server in reading.servers]):
        if isinstance(part, dict | list):
            flat[pointer] = type(part)
        else:
            flat[pointer] = visible(part) if isinstance(part, str) and pointer[-1] in _PROSE else part
    return flat


def visible(text: str) -> str:
    hidden = set(stray_positions(text))
    return "".join(character for at, character in enumerate(text) if at not in hidden) if hidden else text


def _served(server: Server) -> Json:
    """With what would keep it from starting or answering, whichever rules are active."""
    return {
        "instructions": server.instructions,
        "faults": (len(server.problems), len(server.failures)),
        **{it.key: tool_shape(tool) | _state(tool) for it, tool in subjects.tools(server)},
        **{it.key: prompt_shape(prompt) | _state(prompt) for it, prompt in subjects.prompts(server)},
        **{it.key: resource_shape(each) | _state(each) for it, each in subjects.resources(server)},
    }


def _state(primitive: Primitive) -> Json:
    flaws = (primitive.unserved, *primitive.mismatches)
    return {"state": (primitive.presence, *(flaw.cause for flaw in flaws if flaw))}
