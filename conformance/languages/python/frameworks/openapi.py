"""The names that fastmcp gives to the operations of an OpenAPI document that the project holds."""

import re
from collections import Counter

from conformance.languages.python.interpreter.values import Arguments, is_plain

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace")
_MAX_NAME = 56
_MAX_SIZE = 1_000_000
_CUSTOMISING = ("route_maps", "route_map_fn", "mcp_component_fn")


def tool_names(call: Arguments) -> list[str] | None:
    """For a call of `from_openapi`. None if the document is not known, or if the project maps its routes."""
    document, renamed = call.get(0, "openapi_spec"), call.get(None, "mcp_names") or {}
    paths = document.get("paths") if isinstance(document, dict) else None
    if any(call.get(None, it) for it in _CUSTOMISING) or len(call.positional) > 3:
        return None
    if not (isinstance(paths, dict) and isinstance(renamed, dict) and is_plain([paths, renamed], _MAX_SIZE)):
        return None
    names, uses = [], Counter[str]()
    for path, item in paths.items():
        if not isinstance(item, dict) or "$ref" in item:
            return None
        for method in (it for it in _METHODS if isinstance(item.get(it), dict)):
            if identifier := str(item[method].get("operationId") or ""):
                name = _slug(str(renamed.get(identifier, identifier.partition("__")[0])))
            else:
                name = _slug(str(item[method].get("summary") or f"{method.upper()}_{path}"))
            uses[name] += 1
            names.append(name if uses[name] == 1 else f"{name}_{uses[name]}")
    return names


def _slug(text: str) -> str:
    words = (re.sub(r"[^A-Za-z0-9]", "", it) for it in re.split(r"[\s._-]", text))
    return "_".join(filter(None, words))[:_MAX_NAME]
