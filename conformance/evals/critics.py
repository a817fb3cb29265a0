"""How close an argument is to the expected one: a credit from 0 to 1."""

import json
import math
import re
import unicodedata
from collections import Counter
from datetime import datetime
from difflib import SequenceMatcher
from typing import Any

from conformance.evals.cases import Critic
from conformance.llm import import_extra

# The smoothed inverse document frequency of a word that only one of two texts has.
_RARE_WORD = 1 + math.log(1.5)
# Fills the parts that a date leaves out, so that a score does not depend on today.
_EPOCH = datetime(2000, 1, 1)


def credit(critic: Critic, expected: Any, actual: Any) -> float:
    """None stands for an absent argument."""
    if expected is None or actual is None:
        return float(expected is actual)
    match critic.kind:
        case "exact":
            return float(_same(expected, actual))
        case "similarity":
            found = _similarity(expected, actual)
            return 1.0 if round(found, 9) >= (critic.similarity_threshold or 1) else found
        case "numeric":
            return _nearness(critic, number(expected), number(actual))
        case "datetime":
            return _timeliness(critic, moment(expected), moment(actual))
    return 0.0


def _same(expected: Any, actual: Any) -> bool:
    """A number or a boolean may come as its text, but nothing is rounded or guessed."""
    if isinstance(expected, str) and isinstance(actual, int | float):
        return expected == json.dumps(actual)
    if isinstance(expected, int | float) and isinstance(actual, str):
        try:
            actual = json.loads(actual)
        except (ValueError, RecursionError):
            return False
    return _equal(expected, actual)


def _equal(one: Any, other: Any) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_equal(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_equal, one, other))
    return isinstance(one, bool) == isinstance(other, bool) and bool(one == other)


def _similarity(expected: Any, actual: Any) -> float:
    """The TF-IDF cosine of two texts."""
    wanted, given = _words(expected), _words(actual)
    if not wanted or not given:
        return float(_same(expected, actual))
    one, other = Counter(wanted), Counter(given)
    if one == other:
        # The cosine would be 1, though "Ann pays Bob" is not "Bob pays Ann".
        ordered = isinstance(expected, str) and isinstance(actual, str)
        return SequenceMatcher(None, wanted, given, autojunk=False).ratio() if ordered else 1.0
    shared = sum(one[word] * other[word] for word in one)
    return min(1.0, shared / (_length(one, other) * _length(other, one)))


def _words(value: Any) -> list[str]:
    if isinstance(value, list):
        return [word for item in value for word in _words(item)]
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return re.findall(r"\w+", _unaccented(text.casefold()))


def _unaccented(text: str) -> str:
    """Latin letters only: in other scripts, a mark often makes another letter."""
    bare = re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", bare).replace("œ", "oe").replace("æ", "ae")


def _length(words: Counter[str], others: Counter[str]) -> float:
    return math.hypot(*(count * (1 if word in others else _RARE_WORD) for word, count in words.items()))


def number(value: Any) -> float | None:
    if isinstance(value, bool):
        return None
    try:
        found = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return found if math.isfinite(found) else None


def _nearness(critic: Critic, expected: float | None, actual: float | None) -> float:
    if expected is None or actual is None or critic.range is None:
        return 0.0
    low, high = critic.range
    return max(0.0, 1 - abs(expected - actual) / (high - low))


def moment(value: Any) -> datetime | None:
    if not isinstance(value, str):
        return None
    try:
        return datetime.fromisoformat(value)
    except ValueError:
        parser = import_extra("dateutil.parser")
    try:
        found: datetime = parser.parse(value, default=_EPOCH, tzinfos=_offset)
        found.utcoffset()  # raises for an offset of a day or more
    except (ValueError, ArithmeticError):
        return None
    return found


def _offset(zone: str | None, seconds: int | None) -> int | None:
    """An abbreviation such as CST names several zones, so it is not guessed from this machine's."""
    if zone and seconds is None:
        raise ValueError(zone)
    return seconds


def _timeliness(critic: Critic, expected: datetime | None, actual: datetime | None) -> float:
    if expected is None or actual is None or (expected.tzinfo is None) != (actual.tzinfo is None):
        return 0.0
    gap = abs((expected - actual).total_seconds())
    tolerance, most = critic.seconds
    if gap <= tolerance:
        return 1.0
    return 0.0 if gap >= most else 1 - gap / most
