"""Turns values into JSON and text, and back."""

import json
from typing import Any

from conformance.languages.java.interpreter.constants import binary
from conformance.languages.java.interpreter.state import State
from conformance.languages.java.interpreter.values import (
    Instance,
    Items,
    Json,
    Site,
    Table,
    Value,
    is_constant,
)
from conformance.model.facts import Unknown

_MAX_DEPTH = 40
_RENAMED = {"defs": "$defs"}


class Excerpt(str):
    """A string inside a JSON text: no literal holds it alone."""


def plain(state: State, value: Value, depth: int = 0) -> Any:
    """A JSON value, with Unknown for each part that is not worked out."""
    data, depth = value.data, depth + 1
    state.spend_on_text(len(data) if isinstance(data, str) else 0)
    if is_constant(data) or (data is None and not value.setting):
        return str(data) if isinstance(data, str) else data
    if depth > _MAX_DEPTH:
        return value.site.unknown
    if isinstance(data, Json) and (text := text_in(state, value)) is not None:
        return text
    if isinstance(data, Items) and data.is_certain:
        return [plain(state, each, depth) for each in data.values]
    if isinstance(data, Table) and data.is_certain and all(isinstance(key, str) for key in data.entries):
        return {key: plain(state, each, depth) for key, (_, each) in data.entries.items()}
    if isinstance(data, Instance) and data.owner is None and ".McpSchema." in data.type:
        fields = {key: plain(state, cell.value, depth) for key, cell in data.fields.items() if cell.value}
        return {_RENAMED.get(key, key): each for key, each in fields.items() if each is not None}
    return value.site.unknown


def is_known(value: Any) -> bool:
    pending = [value]
    for each in pending:
        pending += each.values() if isinstance(each, dict) else each if isinstance(each, list) else ()
    return not any(isinstance(each, Unknown) for each in pending)


def text_in(state: State, value: Value) -> str | None:
    """As Java would print it."""
    data = value.data
    if is_constant(data):
        text = data if isinstance(data, str) else binary("+", "", data)
        return None if text is None else str(text)
    if isinstance(data, Json) or (isinstance(data, Table | Items) and data.kind == "node"):
        tree = plain(state, data.tree if isinstance(data, Json) else value)
        return json.dumps(tree, ensure_ascii=False, separators=(",", ":")) if is_known(tree) else None
    if isinstance(data, Instance) and data.owner and not data.owner.own_methods("toString"):
        return data.constant or None
    return None


def parsed(state: State, value: Value) -> Value:
    """The tree of a JSON text. Any other value is its own tree."""
    if isinstance(value.data, Json):
        return value.data.tree
    if not isinstance(value.data, str):
        return value
    state.spend(len(value.data) // 50)
    try:
        return _tree(state, json.loads(value.data), value.site)
    except (ValueError, RecursionError):
        return value.site.opaque()


def _tree(state: State, data: Any, site: Site) -> Value:
    if isinstance(data, dict):
        return state.table(site, ((site.of(key), _tree(state, it, site)) for key, it in data.items()), "node")
    if isinstance(data, list):
        return state.items(site, (_tree(state, each, site) for each in data), "node")
    return site.of(Excerpt(data) if isinstance(data, str) else data)
