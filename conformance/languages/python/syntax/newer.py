"""Tells cheaply whether a text that does not parse may only be newer than the interpreter.

Importing libcst to find out takes longer than a whole check, and a file being edited is often broken.
"""

import ast
import re

# Type parameters, `type` statements, and `except A, B`. Each may be continued on the next line.
_NEWER_STATEMENT = re.compile(
    r"\b(?:def|class)[\s\\]+[^\s(:\[]+[\s\\]*\[|\btype(?:[ \t\f]|\\\n)+[^\s=\[]+[\s\\]*[=\[]"
    r"|\bexcept\b(?![\w. ]*:|\s*\([\w., ]*\)[\w ]*:)"
)
_OPENING = re.compile(r"""(?i)\b(?:[ft]r?|r[ft])("{3}|'{3}|"|')""")
_ESCAPE_OR_QUOTE = re.compile(r"""\\.|["']""", re.DOTALL)


def may_be_newer(text: str) -> bool:
    """It errs towards yes, and knows the constructs that `lowering` rewrites."""
    return bool(_NEWER_STATEMENT.search(text)) or not all(map(_is_old_string, _OPENING.finditer(text)))


def _is_old_string(opening: re.Match[str]) -> bool:
    text, quote = opening.string, opening[1]
    for mark in _ESCAPE_OR_QUOTE.finditer(text, opening.end()):
        if text.startswith(quote, mark.start()):
            try:
                ast.parse(text[opening.start() : mark.start() + len(quote)])
            except SyntaxError:
                return False
            return True
    return False
