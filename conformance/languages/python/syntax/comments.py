"""What an author says about the code: comments, and strings that stand as statements."""

import ast
import io
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress

from conformance.languages.python.syntax.parsing import parse, span_of
from conformance.languages.python.syntax.walking import walk
from conformance.languages.record import IsServed
from conformance.model.spans import Edit, Span
from conformance.source.files import SourceFile

# For a file that Python's own tokenizer gives up on.
_TOKEN = re.compile(
    r"""("{3}|'{3})(?:\\.|[^\\])*?\1|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(?P<comment>\#[^\n]*)""",
    re.DOTALL,
)


def comments(file: SourceFile) -> Iterator[Span]:
    with suppress(tokenize.TokenError, SyntaxError, ValueError):  # a broken file has a finding of its own
        for token in tokenize.generate_tokens(io.StringIO(file.text).readline):
            if token.type == tokenize.COMMENT:
                line, column = token.start
                yield Span(file.path, line, column + 1, line, column + 1 + len(token.string))


def prose_cuts(file: SourceFile, is_served: IsServed) -> list[Edit]:
    module = parse(file).module
    if module is None:
        return [
            Edit(file.span(*token.span()), "") for token in _TOKEN.finditer(file.text) if token["comment"]
        ]
    strings = []
    for owner in walk(module):
        function_line = owner.lineno if isinstance(owner, ast.FunctionDef | ast.AsyncFunctionDef) else None
        for field in ("body", "orelse", "finalbody"):
            body = getattr(owner, field, None)
            for node in body if isinstance(body, list) else ():
                if isinstance(node, ast.Expr) and isinstance(text := getattr(node.value, "value", None), str):
                    span = span_of(file, node)
                    if not is_served(text, span, function_line):
                        is_needed = body == [node] and not isinstance(owner, ast.Module)
                        strings.append(Edit(span, "..." if is_needed else ""))
    outside = (span for span in comments(file) if not any(cut.span.contains(span) for cut in strings))
    return [*strings, *(Edit(span, "") for span in outside)]
