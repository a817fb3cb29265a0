"""Rewrites text for the parser, always at equal length so that positions hold."""

import re

_NOT_CODE = re.compile(
    r'''//[^\n]*|/\*.*?(?:\*/|\Z)|"""(?:\\.|[^\\])*?(?:"""|\Z)|"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])++\'''',
    re.DOTALL,
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_UNICODE_ESCAPE = re.compile(r"\\\\|\\u+([0-9a-fA-F]{4})")
_BLANKED = re.compile(
    r"\A#![^\n]*|\x1a\s*\Z|\bimport\s+module\s+[\w.]+\s*;"
    r"|(?:@[\w.]+\s*(?:\([^()]*\)\s*)?){1,8}(?=\.\.\.)"  # annotated varargs
)
_REPEATED_U = re.compile(r"\\\\|\\u(u+)(?=[0-9a-fA-F]{4})")
_OCTAL_SEPARATORS = re.compile(r"(?<![\w$.])0(_+)(?=[0-7_]*[0-7][lL]?\b)")
_LATE_CONSTRUCTOR_CALL = re.compile(r"[;}]\s*(super|this)\s*\(")
_PATTERN = re.compile(r"\b(?:instanceof|case)\s+(?:final\s+)?[\w$.]+(?:\s*<[\w$.,?<>\s]*>)?\s*")
_FURTHER_PATTERNS = re.compile(r"(?:(?<=\))|_)\s*(,[\w$.,?<>()\s]*?[_)]\s*)(?:->|:|when\b)")
_FENCE = re.compile(r"^(?:```|~~~).*$", re.MULTILINE)
_MERGE_MARKS = re.compile(r"^<{7}.*$|^[=|]{7}.*$(?s:.*?)(?:^>{7}.*$|\Z)", re.MULTILINE)


def as_ascii(text: str) -> str:
    """One byte a character. Letters become `$`; the rest `#`, valid only in a string or a comment."""
    if text.isascii():
        return text
    return _NOT_ASCII.sub(
        lambda found: "$" if f"a{found[0]}".isidentifier() or found[0] in "€£¥" else "#", text
    )


def decode_unicode_escapes(text: str) -> str:
    if "\\u" not in text:
        return text
    return _UNICODE_ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else found[0], text)


def _blank(found: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", found[0])


def code_only(text: str) -> str:
    return _NOT_CODE.sub(_blank, text)


def without_newer_syntax(text: str) -> str:
    """Hides the valid Java that the grammar refuses."""
    code, result = code_only(text), list(text)

    def fill(start: int, end: int, character: str) -> None:
        result[start:end] = character * (end - start)

    for found in _BLANKED.finditer(code):
        fill(*found.span(), " ")
    for found in (*_REPEATED_U.finditer(text), *_OCTAL_SEPARATORS.finditer(code)):
        if found[1]:
            fill(*found.span(1), "0")
    for found in _UNICODE_ESCAPE.finditer(code):
        if found[1]:
            meant = as_ascii(chr(int(found[1], 16)))
            result[found.start() : found.end()] = meant.ljust(
                len(found[0]), "$" if meant.isalnum() or meant in "$_" else " "
            )
    for found in _LATE_CONSTRUCTOR_CALL.finditer(code):
        fill(*found.span(1), "$")
    for found in _PATTERN.finditer(code):
        end = _after_parentheses(code, found.end())
        for part in re.finditer(r"\bfinal\b|\.", code[found.start() : end]):
            if part[0] == "final" or end > found.end():
                fill(found.start() + part.start(), found.start() + part.end(), "$" if part[0] == "." else " ")
        if found[0].startswith("case") and (further := _FURTHER_PATTERNS.match(code, end)):
            fill(*further.span(1), " ")
    return "".join(result)


def _after_parentheses(code: str, start: int) -> int:
    depth = 0
    for offset in range(start, min(len(code), start + 2000)):
        depth += {"(": 1, ")": -1}.get(code[offset], 0)
        if depth == 0:
            return offset + 1 if offset > start else start
    return start


def salvaged(text: str) -> str:
    """Without fences and merge markers; a file that was cut off is closed after its last whole statement."""
    fences = list(_FENCE.finditer(code_only(text)))
    if len(fences) == 2:
        text = (" " * fences[0].end() + text[fences[0].end() : fences[1].start()]).ljust(len(text))
    text = _MERGE_MARKS.sub(_blank, _FENCE.sub(_blank, text))
    code = code_only(text)
    if code.count("{") <= code.count("}"):
        return text
    parentheses = braces = end = unclosed = 0
    for mark in re.finditer(r"[(){};]", code):
        parentheses += {"(": 1, ")": -1}.get(mark[0], 0)
        braces += {"{": 1, "}": -1}.get(mark[0], 0)
        if parentheses == 0 and mark[0] != ")":
            end, unclosed = mark.end(), braces
    return text[:end] + "}" * unclosed
