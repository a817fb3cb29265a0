"""The comments of a source file. What only looks like one, inside a string, is not."""

import io
import tokenize
from collections.abc import Iterator
from contextlib import suppress

from conformance.model.spans import Span
from conformance.source.files import SourceFile


def comments(file: SourceFile) -> Iterator[Span]:
    with suppress(tokenize.TokenError, SyntaxError, ValueError):  # a broken file has a finding of its own
        for token in tokenize.generate_tokens(io.StringIO(file.text).readline):
            if token.type == tokenize.COMMENT:
                line, column = token.start
                yield Span(file.path, line, column + 1, line, column + 1 + len(token.string))
