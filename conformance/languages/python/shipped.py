"""The files beside a project's modules."""

import ast
import posixpath
from collections.abc import Sequence
from functools import cached_property

from conformance.languages.python.manifests import Manifest
from conformance.languages.python.syntax.parsing import parse
from conformance.languages.python.syntax.walking import walk
from conformance.languages.shipping import ProjectFiles
from conformance.model.regexes import regex
from conformance.source.files import SourceFile
from conformance.source.tree import Tree

_MAKES_FILES = (
    r"\.write_(?:text|bytes)\b|\bdump\(|\bopen\(.*['\"](?:[wax][bt+]*|r[bt]?\+b?)['\"]|\.to_(?:csv|json)\(|\.touch\("
    r"|\b(?:shutil|subprocess|urlretrieve|extractall|cmdclass|BuildHookInterface)\b"
)
# Paths are worked out as if no optional setting were given.
_SETTING = regex(r"\b(?:environ|getenv|argv|argparse|click|typer|BaseSettings|decouple)\b")
_MERGES = ("update", "setdefault", "__setitem__")
_GROWS = ("append", "extend", "insert")


class PythonFiles(ProjectFiles):
    def __init__(self, tree: Tree, sources: Sequence[SourceFile], manifest: Manifest) -> None:
        super().__init__(tree, sources)
        self._manifest = manifest

    def resources(self, name: str, *, in_package: bool) -> tuple[str, ...]:
        return ()

    def package(self, name: str) -> str | None:
        ending = f"/{name.replace('.', '/')}/__init__.py"
        found = [it.name for it in self._sources if f"/{it.name}".endswith(ending)]
        return posixpath.dirname(found[0]) if len(found) == 1 else None

    def text(self, name: str) -> str | None:
        return self._text(name) if self._is_fixed(name) else None

    def lacks(self, name: str) -> bool:
        """Without a manifest, the sources may be an excerpt of a project."""
        return bool(self._manifest.location) and self._is_fixed(name) and self._is_absent(name)

    def _is_fixed(self, name: str) -> bool:
        naming = [it for it in self._sources if posixpath.basename(name) in it.text]
        return bool(naming) and not self._makes_files and not any(_SETTING.search(it.text) for it in naming)

    @cached_property
    def _makes_files(self) -> bool:
        return self.mentions(_MAKES_FILES)

    def may_add(self, key: str) -> bool:
        modules = (module for file in self._sources if (module := parse(file).module))
        return any(_may_add(node, key) for module in modules for node in walk(module))


def _may_add(node: ast.AST, key: str) -> bool:
    match node:
        case ast.Subscript(_, index, ast.Store()):
            return not isinstance(index, ast.Constant) or index.value == key
        case ast.AugAssign(_, ast.BitOr()):
            return True
        case ast.Compare(ast.Constant(value), [ast.In() | ast.NotIn()]):
            return value == key
        case ast.Call(ast.Attribute(_, "get"), [ast.Constant(value), *_]):
            return value == key
        case ast.Call(ast.Attribute(ast.Attribute(), method)) if method in _GROWS:
            return True
        case ast.Call(ast.Attribute(_, method), arguments):
            is_given = any(getattr(it, "value", None) == key for each in arguments for it in walk(each))
            is_literal = any(isinstance(it, ast.Dict) for it in arguments)
            return method in _MERGES or (method in _GROWS and is_literal and is_given)
    return False
