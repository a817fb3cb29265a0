"""Regular expressions: only those that Python matches alike, and only where the work has a bound."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from conformance.languages.typescript.interpreter.library.table import (
    Inexact,
    Table,
    as_integer,
    as_text,
    charge,
    from_units,
    new_array,
    new_object,
    to_units,
)
from conformance.languages.typescript.interpreter.values import (
    UNDEFINED,
    Arguments,
    Opaque,
    Pattern,
    Runtime,
    Value,
)

models = Table()
methods = Table()

SPACES = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)
_IN_LINE = "[^\n\r\u2028\u2029]"
_MAX_SOURCE = 500
_MAX_TRIES = 20_000_000
_TRIES_PER_ELEMENT = 500
_ESCAPE = r"\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)"
_TOKEN = re.compile(
    rf"(?s)(\((?:\?(?:[:=!]|<[=!]|<[A-Za-z_]\w*>))?|\[(?:\\.|[^\]\\])*\]|{_ESCAPE}|.)((?:[*+?]|\{{\d+,?\d*\}})\??)?"
)


class _Translation(Struct, frozen=True):
    expression: re.Pattern[str]
    runs: list[re.Pattern[str]]  # of each repeated character: its longest run bounds the backtracking
    branches: int


class _Group(Struct):
    is_lookaround: bool = False
    branches: int = 1
    is_filled: bool = False  # the current branch takes at least one character
    may_be_empty: bool = False


def _character(token: str, *, in_class: bool = False) -> str:
    if token[0] != "\\":
        return token if in_class and token == "-" else re.escape(token)
    if token == r"\s":
        return SPACES if in_class else f"[{SPACES}]"
    if token == r"\S" and not in_class:
        return f"[^{SPACES}]"
    if len(token) > 2 or token[1] in "dDwWnrtfv":
        return token
    if token[1].isalnum():
        raise Inexact
    return re.escape(token[1])


def _atom(token: str, flags: str) -> str:
    if token in (r"[\s\S]", r"[\S\s]", "[^]") or (token == "." and "s" in flags):
        return r"[\s\S]"
    if token == ".":
        return _IN_LINE
    if token in ("[", "[]", "*", "+", "?", "\\") or re.search(r"--|\\s-[^\]]|-\\s", token):
        raise Inexact
    if token[0] != "[":
        return _character(token)
    start = "[^" if token[1] == "^" else "["
    inside = re.findall(f"(?s){_ESCAPE}|.", token[len(start) : -1])
    return start + "".join(_character(it, in_class=True) for it in inside) + "]"


@lru_cache(maxsize=256)
def _translated(source: str, flags: str) -> _Translation:
    folds_beyond_ascii = "i" in flags and (
        "u" in flags or not source.isascii() or re.search(r"\\[ux]", source)
    )
    if len(source) > _MAX_SOURCE or set(flags) - set("gimsu") or folds_beyond_ascii:
        raise Inexact
    anchors = {"^": f"(?<!{_IN_LINE})", "$": f"(?!{_IN_LINE})"} if "m" in flags else {"^": r"\A", "$": r"\Z"}
    anchors[r"\b"] = r"\b"
    parts, runs, groups, branches = [], [], [_Group()], 1
    for token, repeat in _TOKEN.findall(to_units(source)):
        group, is_optional = groups[-1], repeat.startswith(("?", "*", "{0"))
        if repeat and (token[0] in "(|" or token in anchors):
            raise Inexact
        if token[0] == "(":
            groups.append(_Group(is_lookaround=token[-1] in "=!"))
            token = token.replace("?<", "?P<") if token[-1] == ">" else token
        elif token == "|":
            group.may_be_empty |= not group.is_filled
            group.is_filled, group.branches = False, group.branches + 1
        elif token == ")":
            is_filled = group.is_filled and not group.may_be_empty and not group.is_lookaround
            # A repeated group may take for ever, and the two languages capture differently in it.
            if len(groups) == 1 or repeat not in ("", "?") or (repeat and not is_filled):
                raise Inexact
            branches *= groups.pop().branches + bool(repeat)
            groups[-1].is_filled |= is_filled and not is_optional
        elif token in anchors:
            token = anchors[token]
        else:
            token = _atom(token, flags)
            group.is_filled |= not is_optional
            if repeat.startswith("?"):
                branches *= 2
            elif repeat:
                runs.append(token + "+")
        parts.append(token + repeat)
    options = re.ASCII | (re.IGNORECASE if "i" in flags else 0)
    try:
        expression = re.compile("".join(parts), options)
    except (re.error, OverflowError):
        raise Inexact from None
    return _Translation(expression, [re.compile(it, options) for it in runs], branches * groups[0].branches)


def matches(rt: Runtime, pattern: Pattern, units: str, start: int = 0) -> Iterator[re.Match[str]]:
    translation = _translated(pattern.source, pattern.flags)
    if "u" in pattern.flags and from_units(units) != units:
        raise Inexact
    tries = (len(units) + 1) * translation.branches
    for run in translation.runs:
        if tries <= _MAX_TRIES:
            tries *= 1 + max(map(len, run.findall(units)), default=0)
    if tries > _MAX_TRIES:
        raise Inexact
    charge(rt, tries // _TRIES_PER_ELEMENT + 1)
    while start <= len(units) and (found := translation.expression.search(units, start)):
        charge(rt, 1)
        yield found
        start = found.end() + (not found[0])


def captured(text: str | None) -> Value:
    return UNDEFINED if text is None else from_units(text)


def named_groups(rt: Runtime, call: Arguments, found: re.Match[str]) -> Value:
    groups = {name: captured(text) for name, text in found.groupdict().items()}
    return new_object(rt, call, groups) if groups else UNDEFINED


def match_array(rt: Runtime, call: Arguments, found: re.Match[str] | None) -> Value:
    if found is None:
        return None
    array = new_array(rt, call, map(captured, (found[0], *found.groups())))
    array.properties.update(
        index=found.start(), input=from_units(found.string), groups=named_groups(rt, call, found)
    )
    return array


def last_index(pattern: Pattern) -> Value:
    return pattern.properties.get("lastIndex", 0)


def _next_match(rt: Runtime, call: Arguments) -> re.Match[str] | None:
    pattern = call.this
    if "g" not in pattern.flags:
        return next(matches(rt, pattern, to_units(as_text(rt, call.get(0)))), None)
    start = last_index(pattern)
    rt.put(pattern, "lastIndex", Opaque(call.place))  # it stays unknown if the match is
    found = next(matches(rt, pattern, to_units(as_text(rt, call.get(0))), max(0, as_integer(start))), None)
    rt.put(pattern, "lastIndex", found.end() if found else 0)
    return found


methods.model("exec")(lambda rt, call: match_array(rt, call, _next_match(rt, call)))
methods.model("test")(lambda rt, call: _next_match(rt, call) is not None)


@models.model("RegExp")
def _construct(rt: Runtime, call: Arguments) -> Value:
    source, flags = call.get(0), call.get(1)
    if isinstance(source, Pattern):
        return Pattern(source.source, source.flags if flags is UNDEFINED else as_text(rt, flags))
    source = "" if source is UNDEFINED else as_text(rt, source)
    written = re.sub(
        r"(?s)(\\.|\[(?:\\.|[^\]\\])*\])|/", lambda it: it[1] or r"\/", source[: _MAX_SOURCE + 1]
    )
    if len(source) > _MAX_SOURCE or "\n" in source:
        raise Inexact
    return Pattern(written or "(?:)", "" if flags is UNDEFINED else as_text(rt, flags))
