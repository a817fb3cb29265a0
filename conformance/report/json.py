"""What all JSON documents share."""

import json
import sys
from typing import Any

import msgspec

from conformance.model.spans import Span

SCHEMA_VERSION = 1
Json = dict[str, Any]


def dumps(value: object) -> str:
    try:
        # With an indent, `json` leaves its encoder in C for one that is several times slower.
        text = msgspec.json.format(json.dumps(value), indent=2)
    except msgspec.DecodeError:  # half of a surrogate pair, or a number that is not finite
        text = json.dumps(value, indent=2)
    # A CI runner takes `##[` for a command, anywhere in a line of its log.
    return text.replace("##[", "#\\u0023[") + "\n"


def json_text(document: Json) -> str:
    """Adds `schema_version`. The output is ASCII, so it is safe on any terminal and in any encoding."""
    return dumps({"schema_version": SCHEMA_VERSION} | document)


def print_json(document: Json) -> None:
    sys.stdout.write(json_text(document))
    sys.stdout.flush()


def location_json(span: Span) -> Json:
    return {
        "path": span.path,
        "line": span.line,
        "column": span.column,
        "end_line": span.end_line,
        "end_column": span.end_column,
    }
