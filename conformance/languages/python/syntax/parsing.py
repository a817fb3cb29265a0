"""Parses one Python file."""

import ast
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType, FrameType

from msgspec import Struct

from conformance.languages.causes import diagnose
from conformance.model.facts import Problem
from conformance.model.spans import Span
from conformance.source.files import SourceFile

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Located = ast.stmt | ast.expr | ast.arg | ast.keyword | ast.alias

_USUAL_STACK = 1000
_UNFINISHED = ("was never closed", "unterminated triple-quoted", "unexpected EOF")


class Parsed(Struct, frozen=True):
    module: ast.Module | None
    problem: Problem | None = None
    compiled: CodeType | None = None  # None too for syntax newer than the running interpreter


def parse(file: SourceFile) -> Parsed:
    return file.derived(_parse)


def span_of(file: SourceFile, node: Located) -> Span:
    span: Span | None = node.__dict__.get("span")  # kept on the node, which mutants share
    if span is None or span.path != file.path:
        span = file.byte_span(node.lineno, node.col_offset, node.end_lineno or 1, node.end_col_offset or 0)
        node.__dict__["span"] = span
    return span


def name_span(file: SourceFile, node: FunctionNode | ast.ClassDef) -> Span:
    """The name after `def` or `class`; the whole of a lambda."""
    span: Span | None = node.__dict__.get("name_span")
    if span is None or span.path != file.path:
        span = node.__dict__["name_span"] = _name_span(file, node)
    return span


def _name_span(file: SourceFile, node: FunctionNode | ast.ClassDef) -> Span:
    whole = span_of(file, node)
    if isinstance(node, ast.Lambda):
        return whole
    line = file.line(node.lineno)
    keyword = "class" if isinstance(node, ast.ClassDef) else "def"
    found = line.find(node.name, line.find(keyword, whole.column - 1) + len(keyword))
    if found < 0:
        return whole.start
    return Span(file.path, node.lineno, found + 1, node.lineno, found + 1 + len(node.name))


def docstring_of(node: FunctionNode | ast.ClassDef | ast.Module) -> ast.Constant | None:
    if isinstance(node, ast.Lambda) or not node.body:
        return None
    text = node.body[0].value if isinstance(node.body[0], ast.Expr) else None
    return text if isinstance(text, ast.Constant) and isinstance(text.value, str) else None


def is_main_guard(node: ast.stmt) -> bool:
    match node:
        case ast.If(ast.Compare(left, [ast.Eq()], [right])):
            sides = {getattr(left, "id", None), getattr(right, "id", None)}
            texts = {side.value for side in (left, right) if isinstance(side, ast.Constant)}
            return "__name__" in sides and "__main__" in texts
    return False


def _parse(file: SourceFile) -> Parsed:
    if file.problem:
        return Parsed(None, file.problem)
    try:
        with warnings.catch_warnings(), _usual_stack():
            warnings.simplefilter("ignore")
            return _validated(file.text)
    except SyntaxError as error:
        return Parsed(None, _problem(file, error))
    except (RecursionError, MemoryError):
        return Parsed(None, Problem("limit", "too deeply nested or too large to parse", Span(file.path)))
    except ValueError as error:
        return Parsed(None, Problem("encoding", str(error), Span(file.path)))


@contextmanager
def _usual_stack() -> Iterator[None]:
    """The room that Python gives its own compiler: the interpreter's is more than C code can survive."""
    depth, before = 0, sys.getrecursionlimit()
    frame: FrameType | None = sys._getframe()
    while frame:
        depth, frame = depth + 1, frame.f_back
    sys.setrecursionlimit(depth + _USUAL_STACK)
    try:
        yield
    finally:
        sys.setrecursionlimit(before)


def _validated(text: str) -> Parsed:
    try:
        module = ast.parse(text)
    except SyntaxError:
        from conformance.languages.python.syntax.newer import may_be_newer, parse_generics

        if not may_be_newer(text):
            raise
        if generic := parse_generics(text):
            return Parsed(generic)
        from conformance.languages.python.syntax.lowering import parse_newer_syntax

        if (lowered := parse_newer_syntax(text)) is None:
            raise
        return Parsed(lowered)
    return Parsed(module, compiled=_compiled(module, text))


def _compiled(module: ast.Module, text: str) -> CodeType:
    """Only the compiler refuses `await` outside a coroutine, a repeated parameter and the like."""
    try:
        return compile(module, "<source>", "exec", dont_inherit=True)
    except (SyntaxError, RecursionError, ValueError):
        # The tree spares a second parse, but the text has the last word: it may nest deeper.
        return compile(text, "<source>", "exec", dont_inherit=True)


def _problem(file: SourceFile, error: SyntaxError) -> Problem:
    line = min(max(error.lineno or 1, 1), len(file.lines))
    column = min(max(error.offset or 1, 1), len(file.line(line)) + 1)
    on_last_line = not "".join(file.lines[line:]).strip()
    unfinished = any(sign in error.msg for sign in _UNFINISHED) or (
        on_last_line and any(sign in error.msg for sign in ("unterminated", "expected an indented block"))
    )
    return diagnose(file, error.msg, Span(file.path, line, column, line, column + 1), cut_off=unfinished)
