"""The names and texts that a file's code spells. Comments are not among them.

They come from what the compiler made of the file, which is many times faster than a walk of its tree.
"""

import ast
from types import CodeType

from msgspec import Struct

from conformance.languages.python.syntax.parsing import parse
from conformance.languages.python.syntax.walking import walk
from conformance.source.files import SourceFile


class Spelling(Struct, frozen=True):
    names: frozenset[str]  # of globals, attributes and imported modules, the last both dotted and in parts
    definitions: frozenset[str]  # of functions and classes
    texts: frozenset[str]  # docstrings too


def spelling(file: SourceFile) -> Spelling:
    return file.derived(_spelling)


def _spelling(file: SourceFile) -> Spelling:
    parsed = parse(file)
    names: set[str] = set()
    definitions: set[str] = set()
    texts: set[str] = set()
    pending: list[object] = [parsed.compiled]
    for each in pending:
        if isinstance(each, str):
            texts.add(each)
        elif isinstance(each, CodeType):
            names.update(each.co_names)
            definitions.add(each.co_name)
            pending += each.co_consts
        elif isinstance(each, tuple | frozenset):
            pending += each
    for node in walk(parsed.module) if parsed.module and not parsed.compiled else ():
        if isinstance(node, ast.Constant):
            texts.add(str(node.value))
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            definitions.add(node.name)
        else:
            names.update(filter(None, (getattr(node, it, None) for it in ("id", "attr", "name", "module"))))
    names.update([part for name in names if "." in name for part in name.split(".")])
    return Spelling(frozenset(names), frozenset(definitions), frozenset(texts))
