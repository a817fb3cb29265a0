"""`{{field}}` stands for a field of the case. Every other brace is text, and values are never read again."""

import json
import re
from collections.abc import Collection, Mapping, Sequence

from conformance.model.errors import UsageError, unknown_choice

_PLACEHOLDER = re.compile(r"(\\?)(\{\{ *([^\W\d][\w-]*) *\}\})")
_SINGLE_BRACES = re.compile(r"(?<!\{)\{ *([\w-]+) *\}")


def fields_in(template: str) -> set[str]:
    return {found[3] for found in _PLACEHOLDER.finditer(template) if not found[1]}


def require_field(templates: Sequence[str], fields: Collection[str]) -> None:
    """Without one, every case would be sent the same request."""
    if any(fields_in(template) for template in templates):
        return
    cause = "the prompt uses no field of the dataset, so every case would get the same request"
    meant = [name for each in templates for name in _SINGLE_BRACES.findall(each) if name in fields]
    if meant:
        hints = (f"{{{{{name}}}}} for {{{name}}}" for name in dict.fromkeys(meant))
        raise UsageError(f"{cause}; a field takes double braces: write {', '.join(hints)}")
    raise UsageError(f"{cause}; use one of {', '.join(f'{{{{{name}}}}}' for name in sorted(fields))}")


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
