"""The comments of a source file. What only looks like one, inside a string, is not."""

import io
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress

from conformance.model.spans import Span
from conformance.source.files import SourceFile

_JAVA_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))''',
    re.DOTALL,
)


def comments(file: SourceFile) -> list[Span]:
    return list(_python(file) if file.name.endswith(".py") else _java(file))


def _java(file: SourceFile) -> Iterator[Span]:
    return (file.span(*token.span()) for token in _JAVA_TOKEN.finditer(file.text) if token["comment"])


def _python(file: SourceFile) -> Iterator[Span]:
    with suppress(tokenize.TokenError, SyntaxError, ValueError):  # a broken file has a finding of its own
        for token in tokenize.generate_tokens(io.StringIO(file.text).readline):
            if token.type == tokenize.COMMENT:
                line, column = token.start
                yield Span(file.path, line, column + 1, line, column + 1 + len(token.string))
