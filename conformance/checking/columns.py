"""How wide text is on a screen."""

import unicodedata


def columns(text: str) -> int:
    """A CJK character takes two columns; accents and invisible characters take none."""
    return len(text) if text.isascii() else sum(map(_width, text))


def _width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
