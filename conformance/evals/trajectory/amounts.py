"""Amounts in their English, French and Swiss spellings. Texts come with case and spaces folded."""

import re

# The digits that end an id, a date or a time do not start an amount: "C-12 250,40".
_SPACED = r"(?<![^\W\d]-)(?<!\d[/:])(?<!\d{4}-\d\d-)[1-9]\d{0,2}(?: \d{3}(?!\d))+"
NUMBER = re.compile(rf"(?:{_SPACED}|(?<![^\s($€£-])\.\d+|\d+)(?:[.,']\d+)*")
_SPELLINGS = [
    re.compile(spelling)
    for spelling in (
        r"([1-9]\d{0,2}(?:,\d{3})+)(?:\.(\d+))?",
        r"([1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d+))?",
        r"([1-9]\d{0,2}(?:[ ']\d{3})+|[1-9]\d*|0?)(?:[.,](\d+))?",
    )
]
_AFTER_CURRENCY = re.compile(r"(?<=[$€£])-?[1-9]\d{0,2},\d{3}(?![.,]?\d)")


def values(number: str) -> list[str]:
    """What it may be worth, as in 1250.4: two values for 1,250, and none for 007 or 25.12.2026."""
    parts = (found.groups("") for spelling in _SPELLINGS if (found := spelling.fullmatch(number)))
    return [
        f"{''.join(filter(str.isdigit, whole)) or 0}.{decimals.rstrip('0')}".rstrip(".")
        for whole, decimals in parts
    ]


def respelled(text: str) -> str:
    """With one spelling for each amount whose value is certain."""
    text = _AFTER_CURRENCY.sub(lambda found: found[0].replace(",", ""), text)
    return NUMBER.sub(_certain_value, text)


def _certain_value(number: re.Match[str]) -> str:
    worth = values(number[0])
    is_version = number.string.endswith("v", 0, number.start())  # v3.10 is not v3.1
    return worth[0] if len(worth) == 1 and not is_version else number[0]


def any_spelling(number: str) -> str:
    """A regular expression for whatever could be read as this number."""
    return f"(?:{'|'.join(map(_spellings_of, values(number))) or re.escape(number)})"


def _spellings_of(value: str) -> str:
    whole, _, decimals = value.partition(".")
    groups = [whole[max(0, end - 3) : end] for end in range(len(whole), 0, -3)]
    digits = r"[\s,.'_]?".join(reversed(groups))
    if decimals:
        return rf"(?<!\d)(?<!\d[.']){'0?' if whole == '0' else digits}[.,]{decimals}0*(?!\d)"
    spelling = rf"(?<!\d)(?<!\d[.']){digits}(?:[.,]0+)?(?![.,']?\d)"
    # The 12 of a date, a time or an id is not 12.00.
    return rf"(?<!\w-)(?<!\d[/:,]){spelling}(?![-/:]\d)" if len(groups) == 1 else spelling
