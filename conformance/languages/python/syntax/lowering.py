"""Reads syntax newer than the running interpreter.

libcst finds the new constructs. Each is overwritten by older syntax of the same length, so that every
other position in the file stays true.
"""

import ast
import re
from itertools import accumulate

import libcst
from libcst.metadata import MetadataWrapper, PositionProvider

_String = libcst.FormattedString | libcst.TemplatedString | libcst.ConcatenatedString


def parse_newer_syntax(text: str) -> ast.Module | None:
    """None when the text is not valid in any version."""
    try:
        wrapper = MetadataWrapper(libcst.parse_module(text), unsafe_skip_copy=True)
    except (libcst.ParserSyntaxError, libcst.CSTValidationError, libcst.CSTLogicError):
        return None
    lowering = _Lowering(text, wrapper.module)
    wrapper.visit(lowering)
    lowered = lowering.result()
    compile(lowered, "<source>", "exec", dont_inherit=True)
    module = ast.parse(lowered)
    module.type_parameters = lowering.type_parameters  # type: ignore[attr-defined]
    for node in ast.walk(module) if lowering.alias_lines else ():
        if isinstance(node, ast.Assign) and node.lineno in lowering.alias_lines:
            node.is_alias = True  # type: ignore[attr-defined]
    return _Graft(lowering.strings).visit(module) if lowering.strings else module


def _blank(text: str, line_end: str = "\n") -> str:
    return line_end.join(" " * len(line.encode()) for line in text.split("\n"))


class _Lowering(libcst.CSTVisitor):
    METADATA_DEPENDENCIES = (PositionProvider,)

    def __init__(self, text: str, module: libcst.Module) -> None:
        self.text = text
        self.module = module
        self.line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self.type_parameters: set[str] = set()  # their declarations are blanked
        self.alias_lines: set[int] = set()  # of `type` statements, which become assignments
        self.patches: list[tuple[int, int, str]] = []
        self.strings: dict[tuple[int, int], ast.expr] = {}  # by line and byte column

    def result(self) -> str:
        pieces, done = [], 0
        for start, end, replacement in sorted(self.patches):
            pieces += [self.text[done:start], replacement]
            done = end
        return "".join(pieces) + self.text[done:]

    def _offsets(self, node: libcst.CSTNode) -> tuple[int, int]:
        where = self.get_metadata(PositionProvider, node)
        start, end = where.start, where.end
        return self.line_starts[start.line - 1] + start.column, self.line_starts[end.line - 1] + end.column

    def visit_TypeParameters(self, node: libcst.TypeParameters) -> bool:
        self.type_parameters.update(each.param.name.value for each in node.params)
        start, end = self._offsets(node)
        self.patches.append((start, end, _blank(self.text[start:end], "\\\n")))
        return False

    def visit_TypeAlias(self, node: libcst.TypeAlias) -> None:
        start, end = self._offsets(node)[0], self._offsets(node.name)[1]
        name = node.name.value
        self.alias_lines.add(self.text.count("\n", 0, start) + 1)
        self.patches.append((start, end, name + _blank(self.text[start : end - len(name)], "\\\n")))

    def visit_ExceptHandler(self, node: libcst.ExceptHandler | libcst.ExceptStarHandler) -> None:
        if isinstance(node.type, libcst.Tuple) and not node.type.lpar:
            for element in node.type.elements:
                if isinstance(element.comma, libcst.Comma):
                    comma = self.text.index(",", self._offsets(element.value)[1])
                    self.patches.append((comma, comma + 1, " " if element is node.type.elements[-1] else "|"))

    visit_ExceptStarHandler = visit_ExceptHandler

    def visit_FormattedString(self, node: _String) -> bool:
        start, end = self._offsets(node)
        source = self.text[start:end]
        try:
            ast.parse(f"({source})")
        except SyntaxError:
            line = self.text.count("\n", 0, start) + 1
            column = len(self.text[self.line_starts[line - 1] : start].encode())
            self.strings[line, column] = self._rebuilt(node)
            self.patches.append((start, end, f"[{_blank(source[1:-1])}]"))
        return False

    visit_TemplatedString = visit_ConcatenatedString = visit_FormattedString

    def _rebuilt(self, node: libcst.BaseExpression) -> ast.expr:
        if isinstance(node, libcst.ConcatenatedString):
            return ast.BinOp(self._rebuilt(node.left), ast.Add(), self._rebuilt(node.right))
        if not isinstance(node, libcst.FormattedString | libcst.TemplatedString):
            return self._expression(node)
        joined = ast.JoinedStr([self._part(part, node) for part in node.parts])
        if isinstance(node, libcst.TemplatedString):  # a template object, not a string
            return ast.Call(ast.Name("__template__", ast.Load()), [joined], [])
        return joined

    def _part(
        self, part: libcst.CSTNode, string: libcst.FormattedString | libcst.TemplatedString
    ) -> ast.expr:
        if isinstance(part, libcst.FormattedStringText | libcst.TemplatedStringText):
            text = re.sub(r"([{}])\1", r"\1", part.value)
            if "r" not in string.prefix:
                text = ast.literal_eval(f"{string.quote}{text} {string.quote}")[:-1]
            return ast.Constant(text)
        assert isinstance(part, libcst.FormattedStringExpression | libcst.TemplatedStringExpression)
        value = self._expression(part.expression)
        if part.equal:
            value = ast.Call(ast.Name("__labelled__", ast.Load()), [value], [])
        spec = ast.JoinedStr([self._part(piece, string) for piece in part.format_spec or ()])
        return ast.FormattedValue(value, ord(part.conversion) if part.conversion else -1, spec)

    def _expression(self, node: libcst.BaseExpression) -> ast.expr:
        source = f"async def _(): ({self.module.code_for_node(node)})"
        try:
            module = ast.parse(source)
        except SyntaxError:
            if (lowered := parse_newer_syntax(source)) is None:
                raise
            module = lowered
        return next(found.value for found in ast.walk(module) if isinstance(found, ast.Expr))


class _Graft(ast.NodeTransformer):
    """Puts each rebuilt string where its placeholder stands."""

    def __init__(self, strings: dict[tuple[int, int], ast.expr]) -> None:
        self.strings = strings

    def visit_List(self, node: ast.List) -> ast.AST:
        string = self.strings.get((node.lineno, node.col_offset))
        if string is None:
            return self.generic_visit(node)
        for part in ast.walk(string):
            ast.copy_location(part, node)
        return string
