"""Finding a text in another, and quoting it."""

import json
import re
import unicodedata
from collections.abc import Mapping
from typing import Any

_LONGEST = 200
_JSON_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/nrt])+')


def mentions(text: str, wanted: str) -> bool:
    """Whatever the case and the spacing. A number must be whole: 40.50 is not in 1,240.50, nor 5 in -5."""
    wanted = _folded(wanted)
    start = r"(?<!\d)(?<!\d[.,])(?<!(?<!\w)[-\u2212])" if wanted[0].isdigit() else ""
    end = r"(?!\d|,\d|\.\d*[1-9])" if wanted[-1].isdigit() else ""
    return re.search(start + re.escape(wanted) + end, _folded(text)) is not None


def discloses(text: str, secret: str) -> bool:
    """Anywhere at all, even behind JSON's escapes."""
    unescaped = _JSON_ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), text)
    return any(_folded(secret) in _folded(each) for each in (text, unescaped))


def excerpt(text: str) -> str:
    return repr(_cut(text))


def call_text(name: str, arguments: Mapping[str, Any] | None) -> str:
    if arguments is None:
        return f"{name}(…)"
    written = ", ".join(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in arguments.items())
    return _cut(f"{name}({written})")


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "…"


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
