"""Strings."""

import inspect
import json
import math
import re
import textwrap
from functools import partial

from conformance.languages.budget import MAX_TEXT
from conformance.languages.meter import afford
from conformance.languages.python.interpreter.core import Interpreter
from conformance.languages.python.interpreter.library.builtin import first
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.operators import could_explode, safely
from conformance.languages.python.interpreter.values import (
    OPAQUE,
    Arguments,
    Value,
    is_plain,
    primitive,
    same_origin,
)
from conformance.model.regexes import regex

library = Library()
library.constants["os.linesep"] = "\n"

_MAX_NUMBER = 10_000  # as a width or an indent
_MAX_WAYS = 20_000_000
# A repeated group can run for ever; verbose mode or an escaped bracket could hide one from the count.
_UNBOUNDED = regex(r"\)[*+{]|\(\?[a-zL]*x|\\\(\?")
_FIELD_LOOKUP = regex(r"\{[^{}]*[.\[]")


def _checked(function: Value, call: Arguments) -> Value:
    given = [primitive(value) for value in call.positional]
    named = {name: primitive(value) for name, value in call.keywords.items()}
    every = [*given, *named.values()]
    if call.is_open or not is_plain(every) or any(isinstance(it, int) and it > _MAX_NUMBER for it in every):
        return OPAQUE
    return safely(function, *given, **named)


def _method(name: str, interpreter: Interpreter, call: Arguments) -> Value:
    text = primitive(first(call))
    if not isinstance(text, str) or not afford(characters=len(text)):
        return OPAQUE
    rest = [primitive(value) for value in call.positional[1:]]
    if name == "join":
        parts = [primitive(part) for part in interpreter.elements(rest[0])] if rest else [OPAQUE]
        length = sum(len(text) + len(part) for part in parts if isinstance(part, str))
        fits = length <= MAX_TEXT and afford(characters=length)
        return safely(text.join, parts) if fits else OPAQUE
    if name in ("format", "format_map"):
        unescaped = text.replace("{{", "").replace("}}", "")
        given = [*rest, *map(primitive, call.keywords.values())]
        if could_explode(unescaped, given) or _FIELD_LOOKUP.search(unescaped) or call.has_unset_setting():
            return OPAQUE
        keywords = dict(zip(call.keywords, given[len(rest) :], strict=True))
        return safely(getattr(text, name), *rest, **keywords)
    replaces = name == "replace" and len(rest) > 1 and is_plain(rest)
    if replaces and text.count(str(rest[0])) * len(str(rest[1])) > MAX_TEXT:
        return OPAQUE
    result = _checked(getattr(str, name), call)
    return (
        same_origin(result, text)
        if name.endswith("strip") and not rest and isinstance(result, str)
        else result
    )


for _name in dir(str):
    if not _name.startswith("_") and _name not in ("encode", "expandtabs", "maketrans", "translate"):
        library.models[f"builtins.str.{_name}"] = partial(_method, _name)


def _reindent(function: Value, interpreter: Interpreter, call: Arguments) -> Value:
    text = first(call)
    return same_origin(function(text), text) if isinstance(text, str) and afford(len(text) // 4) else OPAQUE


library.models |= {
    "textwrap.dedent": partial(_reindent, textwrap.dedent),
    "inspect.cleandoc": partial(_reindent, inspect.cleandoc),
}


def _pure(function: Value, interpreter: Interpreter, call: Arguments) -> Value:
    # An indent or a separator is written once for each line.
    options = [it for name, it in call.keywords.items() if name not in ("obj", "s", "text")]
    indent = call.keywords.get("indent")
    if not is_plain(options, 24) or (isinstance(indent, int) and indent > 64):
        return OPAQUE
    if not afford(sum(len(it) for it in (*call.positional, *call.keywords.values()) if isinstance(it, str))):
        return OPAQUE
    return _checked(function, call)


library.models |= {
    "json.dumps": partial(_pure, json.dumps),
    "textwrap.shorten": partial(_pure, textwrap.shorten),
    "textwrap.fill": partial(_pure, textwrap.fill),
}


@library.model("re.sub")
def _substitute(interpreter: Interpreter, call: Arguments) -> Value:
    short = all(isinstance(it, str) and len(it) < 500 for it in call.positional)
    if not short or len(call.positional) != 3 or set(call.keywords) - {"count"}:
        return OPAQUE
    pattern, _, text = call.positional
    if _UNBOUNDED.search(pattern):
        return OPAQUE
    # An upper bound on the ways to try: where a match starts and each repeat ends, and each choice.
    ends = len(re.findall("[*+{]", pattern)) + 1
    ways = math.comb(len(text) + ends, ends) * 2 ** len(re.findall(r"(?<!\()\?|\|", pattern))
    if ways > _MAX_WAYS or not afford(ways // 200):
        return OPAQUE
    return _checked(re.sub, call)
