"""JSON written by a model."""

import json
import math
import re
from typing import Any

from conformance.llm.messages import ModelError

_FENCED = re.compile(r"^[ \t]*(`{3,}|~{3,})(?:json)?\s*(.*?)\1[ \t\r]*$", re.I | re.M | re.S)


def json_in(text: str) -> Any:
    """The value of a reply that is bare JSON, or that has exactly one fenced block of JSON."""
    try:
        return strict_json(text)
    except ValueError:
        pass
    values = []
    for block in _FENCED.finditer(text):
        try:
            values.append(strict_json(block[2]))
        except ValueError:
            continue
    if len(values) == 1:
        return values[0]
    if values:
        raise ModelError("malformed", f"the reply holds {len(values)} blocks of JSON where one was asked for")
    raise ModelError("malformed", f"the reply is not JSON; it begins {text.strip()[:80]!r}")


def strict_json(text: str) -> Any:
    """Unlike `json.loads`, refuses NaN and infinities, which would slip through range checks."""
    try:
        return json.loads(text, parse_constant=_finite, parse_float=_finite)
    except RecursionError:
        raise ValueError("nested too deeply") from None


def _finite(literal: str) -> float:
    if not math.isfinite(number := float(literal)):
        raise ValueError(f"{literal} is not a finite number")
    return number
