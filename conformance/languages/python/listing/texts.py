"""The interpreter's strings as facts, and what it could not work out as an Unknown that quotes the cause."""

import ast

from conformance.languages.python.interpreter.values import External, OneOf, Opaque, Traced, Value, primitive
from conformance.languages.python.syntax.parsing import name_span, span_of
from conformance.model.facts import Name, Text, Unknown
from conformance.model.spans import Span

_MAX_QUOTE = 80


def unknown(value: Value) -> Unknown:
    if isinstance(value, OneOf):
        texts = [option for option in value.options if isinstance(option, str)]
        if len(texts) < 2:
            return unknown(next((it for it in value.options if isinstance(it, Opaque)), None))
        source = " | ".join(map(repr, map(str, texts)))
    elif isinstance(value, External):
        source = value.name
    elif isinstance(value, Opaque) and value.node and value.file:
        source = " ".join(value.file.excerpt(span_of(value.file, value.node)).split())
    else:
        source = ""
    return Unknown(shortened(source))


def shortened(source: str) -> str:
    return source if len(source) <= _MAX_QUOTE else source[: _MAX_QUOTE - 1] + "…"


def name_fact(value: Value) -> Name:
    value = primitive(value)
    return str.__str__(value) if isinstance(value, str) else unknown(value)


def text_fact(value: Value) -> Text:
    return None if value is None or primitive(value) == "" else name_fact(value)


def place_of_text(text: Value) -> Span | None:
    if not isinstance(text, Traced):
        return None
    if isinstance(text.node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return name_span(text.file, text.node)
    span = span_of(text.file, text.node)
    if isinstance(text.node, ast.arg):
        return Span(span.path, span.line, span.column, span.line, span.column + len(text.node.arg))
    return span
