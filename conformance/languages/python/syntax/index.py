"""One walk over a Python file, so that no edit has to search it again."""

import ast
from collections import Counter, defaultdict

from conformance.edit.editor import DoesNotFit
from conformance.languages.python.syntax.parsing import Located, parse
from conformance.languages.python.syntax.walking import children, walk
from conformance.model.spans import Span
from conformance.source.files import SourceFile

Definition = ast.FunctionDef | ast.AsyncFunctionDef


class Index:
    def __init__(self, file: SourceFile, module: ast.Module) -> None:
        self._file = file
        self._starts: dict[tuple[int, int], list[tuple[ast.AST, Located]]] = defaultdict(list)
        self.named: dict[str, list[Located]] = defaultdict(list)
        self.bindings: Counter[str] = Counter()  # in any scope; `import package` does not count
        self.origins: dict[ast.alias, str] = {}
        for parent in walk(module):
            for node in children(parent):
                if isinstance(node, Located):
                    self._starts[node.lineno, node.col_offset].append((parent, node))
                    self._note(parent, node)

    def starting(self, span: Span) -> list[tuple[ast.AST, Located]]:
        """The nodes that start where the span does, outermost first, each after its parent."""
        byte = len(self._file.line(span.line)[: span.column - 1].encode())
        return self._starts.get((span.line, byte), [])

    def _note(self, parent: ast.AST, node: Located) -> None:
        match node:
            case ast.Name(id=name, ctx=ast.Load()) | ast.Attribute(attr=name):
                self.named[name].append(node)
            case ast.alias(name=name):
                self.named[name].append(node)
                if isinstance(parent, ast.ImportFrom):
                    self.origins[node] = parent.module or ""
                if node.asname or node in self.origins:
                    self.bindings[node.asname or name] += 1
            case (
                ast.Name(id=name)
                | ast.ClassDef(name=name)
                | ast.FunctionDef(name=name)
                | ast.AsyncFunctionDef(name=name)
            ):
                self.named[name].append(node)
                self.bindings[name] += 1
            case ast.arg(arg=name):
                self.bindings[name] += 1


def index_of(file: SourceFile) -> Index:
    module = parse(file).module
    if module is None:
        raise DoesNotFit
    return Index(file, module)
