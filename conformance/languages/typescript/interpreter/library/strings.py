"""The methods of strings, and the tags of templates."""

import re
from collections.abc import Callable
from functools import partial
from urllib.parse import quote

from conformance.languages.budget import MAX_TEXT
from conformance.languages.typescript.interpreter.library.patterns import (
    SPACES,
    captured,
    last_index,
    match_array,
    matches,
    named_groups,
)
from conformance.languages.typescript.interpreter.library.table import (
    MAX_EXACT,
    Inexact,
    Table,
    as_integer,
    as_text,
    certain,
    charge,
    charge_text,
    from_units,
    invoke,
    joined,
    new_array,
    only_text,
    to_units,
)
from conformance.languages.typescript.interpreter.values import (
    UNDEFINED,
    Arguments,
    Array,
    Bound,
    Function,
    Native,
    Pattern,
    Runtime,
    Value,
)

models = Table()
methods = Table()

Method = Callable[[Runtime, Arguments, str], Value]  # the string comes as UTF-16 units
_REFERENCE = re.compile(r"\$([$&`']|[0-9][0-9]?|<[^>]*>)")


def _method(*names: str) -> Callable[[Method], Method]:
    def register(method: Method) -> Method:
        @methods.model(*names)
        def run(rt: Runtime, call: Arguments) -> Value:
            text = only_text(rt, call.this)
            charge_text(rt, len(text))
            result = method(rt, call, to_units(text))
            return from_units(result) if isinstance(result, str) else result

        return method

    return register


def _argument(rt: Runtime, call: Arguments, position: int = 0) -> str:
    return to_units(as_text(rt, call.get(position)))


def _position(call: Arguments, argument: int, text: str, default: int = 0) -> int:
    return max(0, min(len(text), as_integer(call.get(argument), default)))


def _pad(rt: Runtime, call: Arguments, text: str) -> str:
    missing = max(0, as_integer(call.get(0)) - len(text))
    filler = " " if call.get(1) is UNDEFINED else _argument(rt, call, 1)
    charge_text(rt, missing)
    return (filler * (missing // len(filler) + 1))[:missing] if filler else ""


def _at(call: Arguments, text: str) -> Value:
    index = as_integer(call.get(0))
    return text[index] if -len(text) <= index < len(text) else UNDEFINED


def _character(call: Arguments, text: str) -> str:
    index = as_integer(call.get(0))
    return text[index : index + 1] if index >= 0 else ""


_SIMPLE: dict[str, Method] = {
    "trim": lambda rt, call, text: text.strip(SPACES),
    "trimStart trimLeft": lambda rt, call, text: text.lstrip(SPACES),
    "trimEnd trimRight": lambda rt, call, text: text.rstrip(SPACES),
    "toLowerCase": lambda rt, call, text: from_units(text).lower(),
    "toUpperCase": lambda rt, call, text: from_units(text).upper(),
    "at": lambda rt, call, text: _at(call, text),
    "charAt": lambda rt, call, text: _character(call, text),
    "charCodeAt": lambda rt, call, text: ord(it) if (it := _character(call, text)) else float("nan"),
    "includes": lambda rt, call, text: _argument(rt, call) in text[_position(call, 1, text) :],
    "indexOf": lambda rt, call, text: text.find(_argument(rt, call), _position(call, 1, text)),
    "startsWith": lambda rt, call, text: text.startswith(_argument(rt, call), _position(call, 1, text)),
    "endsWith": lambda rt, call, text: text[: _position(call, 1, text, MAX_EXACT)].endswith(
        _argument(rt, call)
    ),
    "slice": lambda rt, call, text: text[as_integer(call.get(0)) : as_integer(call.get(1), MAX_EXACT)],
    "substr": lambda rt, call, text: text[as_integer(call.get(0)) :][: _position(call, 1, text, MAX_EXACT)],
    "padStart": lambda rt, call, text: _pad(rt, call, text) + text,
    "padEnd": lambda rt, call, text: text + _pad(rt, call, text),
}
for _names, _simple in _SIMPLE.items():
    _method(*_names.split())(_simple)
methods.model("toString", "valueOf")(lambda rt, call: call.this)


@_method("lastIndexOf")
def _last_index_of(rt: Runtime, call: Arguments, text: str) -> Value:
    wanted = _argument(rt, call)
    return text.rfind(wanted, 0, _position(call, 1, text, MAX_EXACT) + len(wanted))


@_method("substring")
def _substring(rt: Runtime, call: Arguments, text: str) -> Value:
    start, end = sorted((_position(call, 0, text), _position(call, 1, text, MAX_EXACT)))
    return text[start:end]


@_method("concat")
def _concat(rt: Runtime, call: Arguments, text: str) -> Value:
    if call.is_open:
        raise Inexact
    return joined(rt, [text, *call.values])


@_method("repeat")
def _repeat(rt: Runtime, call: Arguments, text: str) -> Value:
    if (times := as_integer(call.get(0))) < 0:
        raise Inexact
    charge_text(rt, len(text) * times)
    return text * times


@_method("localeCompare")
def _compare(rt: Runtime, call: Arguments, text: str) -> Value:
    other = _argument(rt, call)
    if len(call.values) > 1 or not re.fullmatch("[ _a-zA-Z0-9./-]*", text + other):
        raise Inexact
    order = str.maketrans(" _-./", "\1\2\3\4\5")
    first, second = ((it.lower().translate(order), it.swapcase()) for it in (text, other))
    return (first > second) - (first < second)


@_method("split")
def _split(rt: Runtime, call: Arguments, text: str) -> Value:
    separator, limit = call.get(0), as_integer(call.get(1), -1) % 2**32
    parts: list[str | None] = []
    if separator is UNDEFINED:
        parts.append(text)
    elif isinstance(separator, Pattern):
        start, everywhere = 0, list(matches(rt, separator, text))
        for found in everywhere:
            if found.end() != start and found.start() < len(text):
                parts += [text[start : found.start()], *found.groups()]
                start = found.end()
        if text or not everywhere:
            parts.append(text[start:])
    else:
        parts += text.split(it) if (it := _argument(rt, call)) else text
    return new_array(rt, call, map(captured, parts[:limit]))


def _pattern(call: Arguments) -> Pattern:
    if not isinstance(pattern := call.get(0), Pattern) or last_index(pattern) != 0:
        raise Inexact
    return pattern


@_method("match")
def _match(rt: Runtime, call: Arguments, text: str) -> Value:
    found = matches(rt, _pattern(call), text)
    if "g" not in _pattern(call).flags:
        return match_array(rt, call, next(found, None))
    texts = [from_units(it[0]) for it in found]
    return new_array(rt, call, texts) if texts else None


@_method("matchAll")
def _match_all(rt: Runtime, call: Arguments, text: str) -> Value:
    return new_array(rt, call, [match_array(rt, call, it) for it in matches(rt, _pattern(call), text)])


@_method("search")
def _search(rt: Runtime, call: Arguments, text: str) -> Value:
    return next((it.start() for it in matches(rt, _pattern(call), text)), -1)


def _reference(rt: Runtime, found: re.Match[str], reference: re.Match[str]) -> str:
    name, text = reference[1], reference[0]
    if name in ("$", "&"):
        text = "$" if name == "$" else found[0]
    elif name in ("`", "'"):
        text = found.string[: found.start()] if name == "`" else found.string[found.end() :]
    elif name[0] == "<":
        text = (found.groupdict().get(name[1:-1]) or "") if found.re.groupindex else text
    elif 0 < int(name) <= found.re.groups:
        text = found[int(name)] or ""
    elif 0 < int(name[0]) <= found.re.groups:
        text = (found[int(name[0])] or "") + name[1:]
    charge_text(rt, len(text))
    return text


def _replacement(rt: Runtime, call: Arguments, found: re.Match[str]) -> str:
    if not isinstance(call.get(1), Function | Bound | Native):
        charge_text(rt, len(text := _argument(rt, call, 1)))
        if (text.count("$") - 1) * len(found.string) > MAX_TEXT:
            raise Inexact
        return _REFERENCE.sub(partial(_reference, rt, found), text)
    values = [*map(captured, (found[0], *found.groups())), found.start(), call.this]
    if found.re.groupindex:
        values.append(named_groups(rt, call, found))
    return as_text(rt, invoke(rt, call, call.get(1), *values))


def _replace(everywhere: bool, rt: Runtime, call: Arguments, text: str) -> Value:
    if isinstance(call.get(0), Pattern):
        found, everywhere = matches(rt, _pattern(call), text), "g" in _pattern(call).flags
    else:
        charge(rt, len(wanted := _argument(rt, call)))
        found = re.finditer(re.escape(wanted), text)
    parts, start, length = [], 0, 0
    for match in found:
        parts += [text[start : match.start()], _replacement(rt, call, match)]
        if (length := length + len(parts[-1])) > MAX_TEXT:
            raise Inexact
        start = match.end()
        if not everywhere:
            break
    return joined(rt, [*parts, text[start:]])


_method("replace")(partial(_replace, False))
_method("replaceAll")(partial(_replace, True))


@models.model("String")
def _construct(rt: Runtime, call: Arguments) -> Value:
    if call.is_new:
        raise Inexact
    return as_text(rt, call.get(0)) if call.values or call.is_open else ""


@models.model("encodeURIComponent")
def _encode(rt: Runtime, call: Arguments) -> Value:
    charge_text(rt, 9 * len(text := from_units(as_text(rt, call.get(0)))))
    return quote(text, safe="!*'()")


def _template(rt: Runtime, call: Arguments, *, raw: bool) -> tuple[list[str], list[str]]:
    """The written parts of a tagged template, and the texts of its substitutions."""
    if isinstance(call.get(0), str):
        return [as_text(rt, call.get(0))], []
    parts = rt.get(call.get(0), "raw") if raw else call.get(0)
    if not isinstance(parts, Array) or len(parts.items) != len(call.values):
        raise Inexact
    return [only_text(rt, it) for it in certain(parts.items)], [as_text(rt, it) for it in call.values[1:]]


def _woven(rt: Runtime, parts: list[str], values: list[str]) -> str:
    return joined(rt, [it for pair in zip(parts, [*values, ""], strict=True) for it in pair])


models.model("String.raw")(lambda rt, call: _woven(rt, *_template(rt, call, raw=True)))


@models.model(
    "dedent", "ts-dedent", "ts-dedent.dedent", "common-tags.stripIndent", "outdent", "outdent.outdent"
)
def _dedent(rt: Runtime, call: Arguments) -> Value:
    """Only the usual layout, on which these libraries agree: an indented block between two line breaks."""
    parts, values = _template(rt, call, raw=False)
    if not all(it.isprintable() and it == it.strip() != "" and "\\" not in it for it in values):
        raise Inexact
    first, *lines = _woven(rt, parts, values).split("\n")
    has_escape = any(re.search(r"\\(?![`$])", it) for it in _template(rt, call, raw=True)[0])
    if first or len(lines) < 2 or lines.pop().strip(" ") or has_escape:
        raise Inexact
    margin = " " * (len(lines[0]) - len(lines[0].lstrip(" ")))
    text = "\n".join(it.removeprefix(margin) for it in lines)
    if not margin or text != text.strip() or any(it and not it.startswith(margin) for it in lines):
        raise Inexact
    return text
