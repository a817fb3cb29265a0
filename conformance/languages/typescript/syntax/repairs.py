"""Rewrites valid code that the grammars do not know into code that they do, at the same length."""

import re
from collections.abc import Callable, Collection

_STRING = rb"""(?:"[^"\n]*"|'[^'\n]*')"""
_RESERVED = (
    rb"(?:break|case|catch|class|const|continue|debugger|delete|do|else|enum|export|extends|false|finally|for"
    rb"|function|if|import|in|instanceof|new|null|return|super|switch|this|throw|true|try|typeof|var|void"
    rb"|while|with)\b"
)


def _blank(found: re.Match[bytes]) -> bytes:
    return re.sub(rb"[^\n]", b" ", found["gap"])


def _name(found: re.Match[bytes]) -> bytes:
    """A name, and then spaces."""
    return b"_" + _blank(found)[1:]


def _letters(found: re.Match[bytes]) -> bytes:
    return b"_" * len(found["gap"])


def _plain_escapes(found: re.Match[bytes]) -> bytes:
    return re.sub(rb"\\[ux]", b"__", found["gap"])


_GAPS: tuple[tuple[bytes, Callable[[re.Match[bytes]], bytes]], ...] = (
    (rb"\bexport\s+(?P<gap>type)\s*\*", _blank),
    (rb"\bimport\s+(?P<gap>defer|source)\s+(?:\*|(?!from\b)\w+\s+from\b)", _blank),
    (rb"\bimport(?P<gap>\.(?:defer|source))\(", _blank),
    (rb"\b(?:from|import)\s*" + _STRING + rb"\s*(?P<gap>(?:with|assert)\s*\{[^{}]*\})", _blank),
    (rb"(?:[<,]|^)\s*(?:const\s+)?(?P<gap>in\s+out|in|out)\s+[\w$]+\s*(?:[,>=]|extends\b|$)", _blank),
    # As a type. What is awaited or followed by `then` is a value, and stays.
    (
        rb"(?:typeof\s+|(?<!await )(?=import\([^()]*\)\s*\.(?!then\b|catch\b)))"
        rb"(?P<gap>import\(\s*" + _STRING + rb"\s*(?:,[^()]*)?\))",
        _name,
    ),
    (rb"(?:^|[{;,])\s*(?P<gap>abstract|accessor|declare|override|static|readonly|async|in|instanceof)"
        rb"\s*[?!]?\s*[:;<(]", _letters),
    (rb"[\[,]\s*(?P<gap>any|string|number|boolean|symbol|object|unknown|never)\??:", _letters),
    (rb"\bkeyof\s+(?P<gap>readonly)\b", _blank),
    (rb"[{,]\s*(?P<gap>type)\s+(?:as\s+as|default)\b", _blank),
    (rb"[{,]\s*(?P<gap>as)\s+as\b", _letters),
    (rb"(?:^|[{;])\s*(?:static\s+)?(?P<gap>accessor)[ \t]+[#\w]", _blank),
    (rb"(?P<gap>(?:@[\w.]+(?:\([^()]*\))?\s+)+)\w+\??\([^()]*\)[^{};]*;", _blank),  # on a signature
    (rb"(?P<gap>@\((?:[^()]|\([^()]*\))*\))", _blank),
    # A tagged template may hold any escape.
    (rb"(?<=[\w)])`(?=(?P<gap>(?:[^`\\]|\\[\s\S])*+)`)", _plain_escapes),
    (rb"\b(?P<gap>using|satisfies|unique|namespace|module|out|asserts|infer|keyof)\b"
        rb"(?=\s*[-=.,:;?)\[\](}])", _letters),
    (rb"\b(?P<gap>static\s+(?:override\s+)?|override\s+|abstract\s+)accessor\b", _blank),
    (rb"\b(?P<gap>override)\s+(?:abstract|readonly|declare)\b", _blank),
    (rb"\bdeclare\s+(?P<gap>readonly\s+static|static)\b", _blank),
    (rb"\b(?:await\s+)?(?P<gap>using)\s+[\w$]+\s*(?:of\b|[=:])", lambda found: b"const"),
    (rb"\bfor\s*(?:await\s*)?\(\s*(?P<gap>await)\s+const\b", _blank),
    (rb"\bexport\s+default\s+(?P<gap>abstract)\s+class\b", _blank),
    (rb"^\s*(?P<gap>global)\s*\{", _blank),
    (rb"\bexport\s+(?P<gap>default\s+function\s*)[<(]", lambda found: b"function _".ljust(len(found["gap"]))),
    # A call signature, after a member that ends with its line.
    (rb"[\w>)\]/][ \t]*\n\s*(?P<gap>[ \t])<\w", lambda found: b";"),
    # Among the names of an import or an export.
    (rb"[{,]\s*(?P<gap>" + _RESERVED + rb")(?=\s+as\s|\s*(?:,[\w$,\s]*)?\}\s*from\b)", _letters),
    (rb"\sas\s+(?P<gap>" + _RESERVED + rb")\s*(?:[,}]|from\b)", _letters),
    (rb"(?P<gap>&)(?![&=#]|\w+;)", lambda found: b"|"),  # in the text or the attributes of JSX
    (rb"(?P<gap>\0)", lambda found: b"\1"),
)  # fmt: skip


def repaired(data: bytes, rows: Collection[int]) -> bytes:
    """Only on these rows, counted from 0, since the patterns would also fit strings and comments."""
    for pattern, replacement in _GAPS:
        changed, row, counted = bytearray(data), 0, 0
        for found in re.finditer(pattern, data, re.MULTILINE):
            start, end = found.span("gap")
            row, counted = row + data.count(b"\n", counted, start), start
            if any(it in rows for it in range(row, row + 1 + data.count(b"\n", start, end))):
                changed[start:end] = replacement(found)
        data = bytes(changed)
    return data
