"""The cases of an experiment, from a JSON list or from JSON Lines."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from conformance.model.errors import UsageError
from conformance.source.decoding import DecodingError, decode

_TOOLS_KEYS = ("required_tools", "required-tools")


class Case(Struct, frozen=True):
    id: str
    fields: dict[str, Any]
    required_tools: tuple[str, ...]


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes()).text
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except (DecodingError, ValueError) as error:
        raise UsageError(f"{path}: not text: {error}") from None


def load_cases(path: Path) -> tuple[Case, ...]:
    cases: dict[str, Case] = {}
    for position, (place, row) in enumerate(_rows(path), 1):
        case = _case(row, position, place)
        if cases.setdefault(case.id, case) is not case:
            raise UsageError(f"{place}: an earlier case has the id '{case.id}' too")
    if not cases:
        raise UsageError(f"{path}: it holds no case")
    return tuple(cases.values())


def _rows(path: Path) -> list[tuple[str, object]]:
    text = read_text(path)
    if path.suffix.lower() in (".jsonl", ".ndjson"):
        lines = {f"{path}:{number}": line for number, line in enumerate(text.split("\n"), 1)}
        return [(place, _parsed(line, place)) for place, line in lines.items() if line.strip()]
    rows = _parsed(text, str(path))
    if not isinstance(rows, list):
        raise UsageError(f"{path}: expected a list of cases; for one case a line, name the file .jsonl")
    return [(f"{path}: case {number}", row) for number, row in enumerate(rows, 1)]


def _parsed(text: str, place: str) -> object:
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise UsageError(f"{place}: not valid JSON: {error}") from None


def _case(row: object, position: int, place: str) -> Case:
    if not isinstance(row, dict):
        raise UsageError(f"{place}: a case must be an object")
    name = row.get("id", position)
    if type(name) not in (str, int) or not str(name).strip():
        raise UsageError(f"{place}: 'id' must be a text or a whole number")
    tools: object = next((row[key] for key in _TOOLS_KEYS if key in row), [])
    if not isinstance(tools, list) or not all(isinstance(tool, str) and tool.strip() for tool in tools):
        raise UsageError(f"{place}: 'required_tools' must be a list of names")
    return Case(str(name), row | {"id": str(name)}, tuple(dict.fromkeys(tools)))
