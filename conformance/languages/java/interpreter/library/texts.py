"""Strings, their builders, settings, and the text of class path resources."""

import posixpath
import re
from collections.abc import Callable
from typing import Any

from conformance.languages.java.interpreter.objects import Objects
from conformance.languages.java.interpreter.trees import text_in
from conformance.languages.java.interpreter.values import (
    Call,
    Instance,
    Items,
    Json,
    Opaque,
    TypeName,
    Value,
    is_constant,
)
from conformance.languages.java.syntax.literals import Char

_BUILDER = "java.lang.StringBuilder"
_ENVIRONMENT = "environment"
_FORMAT = re.compile(r"%(?:(\d{1,3})\$)?(.?)", re.DOTALL)
# A repeated group may take exponential time; the rest means something else in Python.
_NOT_MATCHED = re.compile(r"\)[*+{]|\{|&&|\[\[|--|\|\||~~")
_MAX_TRIES = 5_000_000
_METHODS: dict[str, Callable[..., Any]] = {
    "length": len,
    "isEmpty": lambda text: not text,
    "isBlank": lambda text: not text.strip(),
    "trim": str.strip,
    "strip": str.strip,
    "stripLeading": str.lstrip,
    "stripTrailing": str.rstrip,
    "equals": lambda text, other: text == other,
    "equalsIgnoreCase": lambda text, other: text.lower() == str.lower(other),
    "contains": lambda text, part: part in text,
    "startsWith": str.startswith,
    "endsWith": str.endswith,
    "indexOf": str.find,
    "lastIndexOf": str.rfind,
    "substring": lambda text, start, end=None: text[start:end],
    "concat": lambda text, other: text + other,
}
# A stream, its bytes and its reader all stand for their text.
_SAME_TEXT = {
    *("toString", "intern", "getBytes", "readAllBytes", "getInputStream", "openStream", "getContentAsString"),
    *("asText", "textValue", "getAsString"),
}
_READERS = {"String", "InputStreamReader", "BufferedReader", "BufferedInputStream", "StringReader"}
_SAME_VALUE = {"requireNonNull", "copyToString", "IOUtils.toString", "Boolean.valueOf", "Integer.valueOf"}


def answer(run: Objects, call: Call) -> Value | None:
    data = call.receiver.data
    if call.name in ("getResourceAsStream", "getResource") or call.type.endswith(".ClassPathResource"):
        return _resource(run, call)
    if call.type:
        return _static(run, call)
    if isinstance(data, Opaque) and data.type == _ENVIRONMENT:
        return _setting(call)
    if isinstance(data, Instance) and data.type == _BUILDER:
        return _build(run, call, data)
    if isinstance(data, str | Json) and call.name in _SAME_TEXT:
        return call.receiver
    if isinstance(data, int) and call.name in ("asBoolean", "asInt", "booleanValue", "intValue"):
        return call.receiver
    return _method(run, call, data) if isinstance(data, str) else None


def _resource(run: Objects, call: Call) -> Value | None:
    path, holder = call.given[0], call.receiver.data
    if not isinstance(path, str):
        return None
    if isinstance(holder, TypeName) and holder.literal and (owner := run.names.classes.get(holder.name)):
        path = posixpath.join(owner.file.package.replace(".", "/"), path)
    text = run.resource(path.removeprefix("classpath:"))
    return None if text is None else call.site.of(text)


def _setting(call: Call) -> Value | None:
    if call.name not in ("get", "getOrDefault", "getenv", "getProperty"):
        return None
    usual = call.arguments[1] if len(call.arguments) > 1 else call.site.of(None)
    return Value(usual.data, usual.site, setting=True)


def joined(run: Objects, call: Call, parts: list[Value], separator: Any = "") -> Value:
    texts = [text for each in parts if not each.maybe and (text := text_in(run, each)) is not None]
    if len(texts) < len(parts) or not isinstance(separator, str):
        return call.site.opaque()
    run.spend_on_text(sum(map(len, texts)) + len(separator) * len(texts))
    return call.site.of(separator.join(texts))


def _static(run: Objects, call: Call) -> Value | None:
    owner, given, site = call.type.rpartition(".")[2], call.arguments, call.site
    if call.name in _SAME_VALUE or f"{owner}.{call.name}" in _SAME_VALUE:
        return None if call.name == "valueOf" and isinstance(given[0].data, str) else given[0]
    match owner, call.name, call.given:
        case "System", "getenv", []:
            return site.opaque(_ENVIRONMENT)
        case "System", "lineSeparator", []:
            return site.of("\n")
        case "System", _, _:
            return _setting(call)
        case _, "new", [str(), *_] if owner in _READERS:
            return given[0]
        case "StringBuilder" | "StringBuffer", "new", first:
            made = Instance(_BUILDER, run.clock)
            run.set_field(made, "text", given[0] if first and not isinstance(first[0], int) else site.of(""))
            return site.of(made)
        case "String", "format", _:
            return _format(run, call, given if isinstance(given[0].data, str) else given[1:])
        case "String", "join", [separator, Items() as listed]:
            return joined(run, call, listed.values, separator)
        case "String", "join", [separator, *_]:
            return joined(run, call, given[1:], separator)
        case "String" | "Integer" | "Objects", "valueOf" | "toString", [_]:
            return joined(run, call, given)
        case "Objects", "nonNull" | "isNull", [one] if not isinstance(one, Opaque):
            return site.of((one is None) == (call.name == "isNull"))
        case "Objects", "requireNonNullElse", [one, _]:
            return given[one is None]
        case "StringUtils", "hasText" | "isNotBlank" | "isBlank", [str() | None as text]:
            return site.of(bool(text and text.strip()) != (call.name == "isBlank"))
        case "Character", "isUpperCase", [str(letter)]:
            return site.of(letter.isupper())
        case "Character", "toLowerCase" | "toUpperCase", [str(letter)]:
            return site.of(type(letter)(letter.lower() if call.name == "toLowerCase" else letter.upper()))
    return None


def _format(run: Objects, call: Call, given: list[Value]) -> Value | None:
    template, values = given[0].data, given[1:]
    if len(values) == 1 and isinstance(values[0].data, Items):
        values = values[0].data.values
    parts, end, rank = [], 0, 0
    for found in _FORMAT.finditer(template):
        parts.append(call.site.of(template[end : found.start()]))
        end = found.end()
        if found[2] in ("%", "n"):
            parts.append(call.site.of("%" if found[2] == "%" else "\n"))
        elif found[2] in ("s", "d"):
            parts.append(values[int(found[1]) - 1 if found[1] else rank])
            rank += not found[1]
        else:
            return None
    return joined(run, call, [*parts, call.site.of(template[end:])])


def _build(run: Objects, call: Call, builder: Instance) -> Value | None:
    text = builder.get("text") or call.site.opaque()
    if call.name == "append" and len(call.arguments) == 1:
        run.set_field(builder, "text", joined(run, call, [text, *call.arguments]))
        return call.receiver
    if call.name == "toString":
        return call.site.of(text.data)
    if call.name in ("length", "isEmpty"):
        return _method(run, call, text.data) if isinstance(text.data, str) else None
    run.set_field(builder, "text", call.site.opaque())
    return call.receiver


def _method(run: Objects, call: Call, text: str) -> Value | None:
    site = call.site
    run.spend_on_text(len(text))
    match call.name, call.given:
        case "formatted", _:
            return _format(run, call, [call.receiver, *call.arguments])
        case "toLowerCase" | "toUpperCase", _:
            return site.of(text.lower() if call.name == "toLowerCase" else text.upper())
        case "stripIndent", [] if not text[:1].isspace() and not re.search(r"[ \t]$", text, re.MULTILINE):
            return call.receiver
        case "lines", []:
            return run.items(site, map(site.of, text.splitlines()), "stream")
        case "charAt", [int(index)]:
            return site.of(Char(text[index]))
        case "toCharArray", []:
            return run.items(site, (site.of(Char(each)) for each in text), "array")
        case "repeat", [int(times)]:
            run.spend_on_text(len(text) * times)
            return site.of(text * times)
        case "replace", [str(old), str(new)]:
            run.spend_on_text(text.count(old) * len(new))
            return site.of(text.replace(old, new))
        case "replaceAll" | "replaceFirst" | "split" | "matches", [str(pattern), *_]:
            return _match(run, call, text, pattern)
        case name, given if name in _METHODS and all(map(is_constant, given)):
            return site.of(_METHODS[name](text, *given))
    return None


def _match(run: Objects, call: Call, text: str, pattern: str) -> Value | None:
    repeats, choices = sum(map(pattern.count, "*+")), sum(map(pattern.count, "?|"))
    if len(pattern) > 80 or _NOT_MATCHED.search(pattern):
        return None
    tries = len(text) ** (repeats + 1) * 2**choices  # at worst
    if tries > _MAX_TRIES:
        return None
    run.spend(tries // 2_000)
    compiled = re.compile(pattern, re.ASCII)
    match call.name, call.given[1:]:
        case "matches", []:
            return call.site.of(bool(compiled.fullmatch(text)))
        case "split", [] if not compiled.groups and not compiled.match(""):
            parts = compiled.split(text)
            while len(parts) > 1 and not parts[-1]:
                parts.pop()
            return run.items(call.site, map(call.site.of, parts), "array")
        case "replaceAll" | "replaceFirst", [str(new)] if "\\" not in new:
            run.spend_on_text(len(text) * len(new))
            written = re.sub(r"\$(\d)", r"\\g<\1>", new)
            return call.site.of(compiled.sub(written, text, count=call.name == "replaceFirst"))
    return None
