"""Writes what a model did as cases to paste into a suite."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from conformance.evals.results import Attempt, Results
from conformance.evals.suite import Suite


def captured_cases(suite: Suite, results: Results) -> str:
    """TOML. Each case keeps its other keys; a reply that cannot be an expectation leaves it without one."""
    written = {case.name: case for case in suite.cases}
    lines = []
    for result in results.cases:
        table = _given(written[result.case])
        for key in ("expected", "script"):
            table.pop(key, None)
        source = "a script" if result.scripted else _value(result.model)
        lines += [f"# Captured from {source} on track {_value(result.track)}: review it.", "[[cases]]"]
        lines += [f"{key} = {_value(value)}" for key, value in table.items()]
        lines += [*_expectation(result.repeats[0]), ""]
    return "\n".join(lines)


def _expectation(attempt: Attempt) -> Iterator[str]:
    if problem := uncapturable(attempt):
        yield f"# Nothing was captured: {_value(problem)}"
    elif not attempt.calls:
        yield "expected = []"
    else:
        yield "expected = ["
        for call in attempt.calls:
            arguments = {name: value for name, value in call.arguments.items() if value is not None}
            yield f"  {_value({'tool': call.name, 'arguments': arguments})},"
        yield "]"


def uncapturable(attempt: Attempt) -> str | None:
    if attempt.status == "error":
        return "; ".join(attempt.reasons)
    for call in attempt.calls:
        if call.malformed_arguments is not None:
            return f"the arguments of {call.name} are not a JSON object: {call.malformed_arguments[:200]}"
        if any(value is not None and _holds_null(value) for value in call.arguments.values()):
            return f"TOML cannot hold the null in {call.name}({json.dumps(call.arguments)})"
    return None


def _holds_null(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_holds_null, value.values() if isinstance(value, dict) else value))
    return value is None


def _given(value: Any) -> Any:
    """A record as a table, without the keys that have their default."""
    if isinstance(value, msgspec.Struct):
        return {
            field.encode_name: _given(item)
            for field in msgspec.structs.fields(value)
            if (item := getattr(value, field.name)) not in (field.default, {}) or field.required
        }
    if isinstance(value, dict):
        return {key: _given(item) for key, item in value.items()}
    return [_given(item) for item in value] if isinstance(value, tuple | list) else value


def _value(value: Any) -> str:
    if isinstance(value, dict):
        pairs = ", ".join(f"{_key(key)} = {_value(item)}" for key, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    text = json.dumps(value, ensure_ascii=False)
    return "".join(each if each.isprintable() else f"\\U{ord(each):08x}" for each in text)


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _value(key)
