"""JSON and YAML, in which projects keep lists of tools and their texts."""

import json
import math
import re
from typing import Any

from conformance.languages.typescript.interpreter.library.files import Buffer
from conformance.languages.typescript.interpreter.library.table import (
    MAX_DEPTH,
    Inexact,
    Table,
    as_integer,
    as_text,
    certain,
    charge,
    charge_nested,
    charge_text,
    is_nullish,
    is_number,
    joined,
    new_array,
    new_object,
)
from conformance.languages.typescript.interpreter.operators import number
from conformance.languages.typescript.interpreter.values import (
    UNDEFINED,
    Arguments,
    Array,
    Bound,
    Function,
    Keyed,
    Native,
    Object,
    Opaque,
    Pattern,
    Runtime,
    Value,
)

models = Table()

_MAX_YAML = 480_000
_YAML_PACE = 16  # characters parsed in the time of one element
# The libraries of the two languages agree on these unquoted scalars, and on words.
_YAML_SCALARS = {"true": True, "false": False, "null": None, "~": None, "": None}
_YAML_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")
_YAML_DOUBTFUL = re.compile(
    r"(?i)true|false|null|[-+]?\.?(?:inf|nan)|[-+]?0[xob]\w+|[-+]?[0-9_]*\.?[0-9_]*(?:e[-+]?[0-9]+)?|[0-9]{4}-[0-9]+-.*"
)


def _from_json(rt: Runtime, call: Arguments, data: Any, depth: int = 0) -> Value:
    if depth > MAX_DEPTH:
        raise Inexact
    if isinstance(data, list):
        return new_array(rt, call, [_from_json(rt, call, it, depth + 1) for it in data])
    if isinstance(data, dict):
        charge(rt, len(data))
        return new_object(rt, call, {key: _from_json(rt, call, it, depth + 1) for key, it in data.items()})
    return number(data) if is_number(data) else data


def _refuse(_: str) -> None:
    raise ValueError


@models.model("JSON.parse")
def _parse(rt: Runtime, call: Arguments) -> Value:
    text = source.text if isinstance(source := call.get(0), Buffer) else as_text(rt, source)
    charge(rt, len(text) // 256)
    if len(call.values) > 1:
        raise Inexact
    try:
        return _from_json(rt, call, json.loads(text, parse_int=float, parse_constant=_refuse))
    except (ValueError, RecursionError):
        raise Inexact from None


def _from_yaml(rt: Runtime, call: Arguments, node: Any, depth: int = 0) -> Value:
    charge_nested(rt, depth)
    if not node.tag.startswith("tag:yaml.org,2002:"):
        raise Inexact
    if node.id == "sequence":
        return new_array(rt, call, [_from_yaml(rt, call, it, depth + 1) for it in node.value])
    if node.id == "mapping":
        pairs = [[_from_yaml(rt, call, it, depth + 1) for it in pair] for pair in node.value]
        properties = {as_text(rt, key): value for key, value in pairs}
        return Opaque(call.place) if "<<" in properties else new_object(rt, call, properties)
    if node.style:
        return node.value
    if node.value in _YAML_SCALARS:
        return _YAML_SCALARS[node.value]
    if _YAML_NUMBER.fullmatch(node.value):
        return number(float(node.value))
    return Opaque(call.place) if _YAML_DOUBTFUL.fullmatch(node.value[:40]) else node.value


@models.model("yaml.parse", "js-yaml.load", "js-yaml.safeLoad")
def _load_yaml(rt: Runtime, call: Arguments) -> Value:
    import yaml

    text = as_text(rt, call.get(0))
    if len(text) > _MAX_YAML or len(call.values) > 1 or "!!" in text:
        raise Inexact
    charge(rt, len(text) // _YAML_PACE)
    try:
        root = yaml.compose(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        raise Inexact from None
    return _from_yaml(rt, call, root) if root else Opaque(call.place)


def _is_left_out(value: Value) -> bool:
    return value is UNDEFINED or isinstance(value, Function | Bound | Native)


def _properties(rt: Runtime, value: Object) -> list[tuple[str, Value]]:
    keys = rt.own_keys(value)
    if (
        keys is None
        or type(value) not in (Object, Keyed, Pattern)
        or rt.get(value, "toJSON") is not UNDEFINED
    ):
        raise Inexact
    charge(rt, len(keys))
    return [(key, rt.get(value, key)) for key in keys]


def _written(rt: Runtime, value: Value, indent: str, depth: int = 0) -> str:
    charge_nested(rt, depth)
    if isinstance(value, Opaque):
        raise Inexact
    if isinstance(value, str):
        charge_text(rt, len(value))
        return json.dumps(as_text(rt, value), ensure_ascii=False)
    if _is_left_out(value) or (is_number(value) and not math.isfinite(value)):
        return "null"
    if not isinstance(value, Object):
        return as_text(rt, value)
    if type(value) is Array:
        charge(rt, len(value.items))
        brackets, parts = "[]", [_written(rt, it, indent, depth + 1) for it in value.items]
    else:
        colon = ": " if indent else ":"
        brackets, parts = (
            "{}",
            [
                _written(rt, key, "") + colon + _written(rt, it, indent, depth + 1)
                for key, it in _properties(rt, value)
                if not _is_left_out(it)
            ],
        )
    outer = "\n" + indent * depth if indent and parts else ""
    inner = outer and outer + indent
    return brackets[0] + inner + joined(rt, parts, "," + inner) + outer + brackets[1]


@models.model("JSON.stringify")
def _stringify(rt: Runtime, call: Arguments) -> Value:
    if not is_nullish(call.get(1)):
        raise Inexact
    indent = call.get(2) if isinstance(call.get(2), str) else " " * min(10, as_integer(call.get(2)))
    return UNDEFINED if _is_left_out(call.get(0)) else _written(rt, call.get(0), indent[:10])


def _cloned(rt: Runtime, call: Arguments, value: Value, depth: int = 0) -> Value:
    charge_nested(rt, depth)
    if type(value) is Array:
        return new_array(rt, call, [_cloned(rt, call, it, depth + 1) for it in certain(value.items)])
    if type(value) is Object:
        return new_object(
            rt, call, {key: _cloned(rt, call, it, depth + 1) for key, it in _properties(rt, value)}
        )
    return Opaque(call.place) if isinstance(value, Object | Opaque) else value


models.model("structuredClone")(lambda rt, call: _cloned(rt, call, call.get(0)))
