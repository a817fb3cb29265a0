"""`{{field}}` stands for a field of the case. Every other brace is text, and values are never read again."""

import json
import re
from collections.abc import Mapping

from conformance.model.errors import UsageError, unknown_choice

_PLACEHOLDER = re.compile(r"(\\?)(\{\{ *([^\W\d][\w-]*) *\}\})")


def fields_in(template: str) -> set[str]:
    return {found[3] for found in _PLACEHOLDER.finditer(template) if not found[1]}


def fill(template: str, fields: Mapping[str, object]) -> str:
    def value(found: re.Match[str]) -> str:
        if found[1]:
            return found[2]
        if found[3] not in fields:
            escape = f"for the braces themselves, write \\{found[2]}"
            raise UsageError(f"{unknown_choice('field', found[3], fields)} ({escape})")
        return as_text(fields[found[3]])

    return _PLACEHOLDER.sub(value, template)


def as_text(value: object) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
