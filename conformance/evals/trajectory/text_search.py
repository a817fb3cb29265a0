"""Finding a text in another, and quoting it."""

import json
import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from conformance.evals.trajectory.amounts import NUMBER, any_spelling, respelled, values

_LONGEST = 200
# Apostrophes, dashes that serve as a minus sign, and characters without width.
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\u2018\u2019\u02bc\u2032\u00b4\uff07", "'")
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-")
    | dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff", "")
)
_JSON_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/nrt])+')


def mentions(text: str, wanted: str) -> bool:
    """For certain, whatever the spelling. A number must be whole: 40.50 is not in 1 240.50, nor 5 in -5."""
    text, wanted = _folded(text), _folded(wanted)
    # 1,250 has two values, but a text that writes it $1,250 or 1,250.00 tells which.
    return _holds(respelled(text), respelled(wanted)) or (
        _holds(text, wanted, r"(?:\.0+)?") and may_mention(text, wanted)
    )


def may_mention(text: str, wanted: str) -> bool:
    """Whether it does in English or in French, which do not give 1,250 the same value."""

    def read(each: str, decimal_mark: str) -> str:
        def value(found: re.Match[str]) -> str:
            worth = values(found[0])
            return worth[decimal_mark in found[0]] if len(worth) > 1 else found[0]

        return NUMBER.sub(value, respelled(_folded(each)))

    return any(_holds(read(text, one), read(wanted, other)) for one in ".," for other in ".,")


def discloses(text: str, secret: str) -> bool:
    """Anywhere at all, even behind JSON's escapes, and with its amounts in any spelling."""
    unescaped = _JSON_ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), text)
    secret = _folded(secret)
    words, numbers = NUMBER.split(secret), NUMBER.findall(secret)
    spelled = _literal(words[0]) + "".join(
        any_spelling(number) + _literal(after) for number, after in zip(numbers, words[1:], strict=True)
    )
    return any(re.search(f"{_literal(secret)}|{spelled}", _folded(each)) for each in {text, unescaped})


def excerpt(text: str) -> str:
    return repr(_cut(text))


def call_text(name: str, arguments: Mapping[str, Any] | None) -> str:
    if arguments is None:
        return f"{name}(…)"
    written = ", ".join(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in arguments.items())
    return _cut(f"{name}({written})")


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "…"


def _holds(text: str, wanted: str, padding: str = "") -> bool:
    start = r"(?<!\d)(?<!\d[.,'])(?<!(?<![\w%])-)" if wanted[:1].isdigit() else ""
    sign = r"(?<!\w)" if re.match(r"-\d", wanted) else ""
    end = r"(?![.,']?\d)" if re.search(r"\d[.,]?$", wanted) else ""
    return bool(wanted) and re.search(sign + start + _literal(wanted) + padding + end, text) is not None


def _literal(text: str) -> str:
    return r"\s".join(map(re.escape, re.split(r"\s", text)))


def _folded(text: str) -> str:
    """A gap that is more than one space becomes a line break, since no amount goes on across it."""
    text = unicodedata.normalize("NFKC", text.translate(_TYPOGRAPHY)).casefold().strip()
    text = re.sub(r"\s+", lambda gap: " " if gap[0] == " " else "\n", text)
    return re.sub(r"(?<![\w%])-([$€£])(?=\d)", r"\1-", text)
