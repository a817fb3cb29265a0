"""The values of Java's literals."""

import re

from conformance.languages.java.syntax.parsing import Node
from conformance.languages.java.syntax.repairs import decode_unicode_escapes


class Char(str):
    """Joins strings as text, and numbers as its code."""


Constant = str | int | float | bool

_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)", re.DOTALL)
_ESCAPED = {"b": "\b", "t": "\t", "n": "\n", "f": "\f", "r": "\r", "s": " ", "\n": ""}
_BASES = {"decimal": 10, "hex": 16, "octal": 8, "binary": 2}
_SPACES = (
    " \t\f\v\x1c\x1d\x1e\x1f\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200a\u205f\u3000"
)


def literal(node: Node) -> Constant | None:
    if node.broken:
        return None
    if node.kind in ("true", "false"):
        return node.kind == "true"
    if node.kind == "string_literal":
        text = decode_unicode_escapes(node.text)
        return _unescape(_strip_indent(text[3:-3]) if text.startswith('"""') else text[1:-1])
    if node.kind == "character_literal":
        return Char(_unescape(decode_unicode_escapes(node.text)[1:-1]))
    digits = node.text.replace("_", "").lower()
    try:
        if node.kind.endswith("_integer_literal"):
            base = _BASES[node.kind.partition("_")[0]]
            number = int(digits.removesuffix("l"), base)
            bits = 64 if digits.endswith("l") else 32
            return number - 2**bits if base != 10 and number >= 2 ** (bits - 1) else number
        if node.kind == "decimal_floating_point_literal":
            return float(digits.rstrip("fd"))
    except ValueError:
        pass
    return None


def _strip_indent(block: str) -> str:
    lines = block.split("\n")[1:]
    measured = [line for line in lines[:-1] if line.strip(_SPACES)] + lines[-1:]
    indent = min((len(line) - len(line.lstrip(_SPACES)) for line in measured), default=0)
    return "\n".join(line[indent:].rstrip(_SPACES) for line in lines)


def _unescape(text: str) -> str:
    if text.isascii() and "\\" not in text:
        return text

    def character(found: re.Match[str]) -> str:
        return chr(int(found[1], 8)) if found[1][0] in "01234567" else _ESCAPED.get(found[1], found[1])

    # Java writes a character beyond U+FFFF as two escapes.
    return _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
