"""Python's record."""

from __future__ import annotations

import re
import warnings
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from conformance.languages.python import MANIFESTS
from conformance.languages.record import IsServed, Language, Links
from conformance.languages.stack import with_room
from conformance.model.facts import Reading, Server
from conformance.model.regexes import regex
from conformance.model.spans import Edit, Span
from conformance.source.files import SourceFile
from conformance.source.tree import Tree

if TYPE_CHECKING:
    from conformance.edit.editor import Editor
    from conformance.edit.mending import Mender
    from conformance.languages.tokens import Token

_CODING_LINE = rb"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)"
_LOOKS_LIKE = r"(?m)^(?:from [\w.]+ import |import [\w., ]+$|(?:async )?def \w+\()"


def _read(tree: Tree) -> Reading:
    from conformance.languages.python.reader import read_python

    return with_room(lambda: read_python(tree))


def _agents(tree: Tree) -> Iterable[Server]:
    from conformance.languages.python.agents import read_agents

    return read_agents(tree)


def _editor(file: SourceFile) -> Editor:
    from conformance.languages.python.editor import PythonEditor

    return PythonEditor(file)


def _mender(file: SourceFile) -> Mender:
    from conformance.languages.python.mender import PythonMender

    return PythonMender(file)


def _comments(file: SourceFile) -> list[Span]:
    from conformance.languages.python.syntax.comments import comments

    return list(comments(file))


def _prose_cuts(file: SourceFile, is_served: IsServed) -> list[Edit]:
    from conformance.languages.python.syntax.comments import prose_cuts

    return prose_cuts(file, is_served)


def _tokens(file: SourceFile) -> Iterable[Token]:
    from conformance.languages.python.syntax.outline import tokens

    return tokens(file)


def _names(file: SourceFile) -> Collection[str]:
    from conformance.languages.python.syntax.spelling import spelling

    return spelling(file).names


def _parses(text: str) -> bool:
    import ast

    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _projects(tree: Tree) -> Iterable[str]:
    from conformance.languages.python.manifests import project_folders

    return project_folders(tree)


def _links(folder: str, files: list[SourceFile]) -> Links:
    from conformance.languages.python.links import links

    return links(folder, files)


def _default_name(label: str, text: str, taken: Collection[str]) -> str | None:
    if label in ("", "toml") and re.search(r"(?m)^\[(?:project|tool\.poetry)\]", text):
        return "pyproject.toml"
    if label in ("python", "python3", "py") or (not label and re.search(_LOOKS_LIKE, text)):
        return f"server_{len(taken) + 1}.py" if "server.py" in taken else "server.py"
    return None


def _encoding(data: bytes) -> str:
    """Python itself refuses anything but UTF-8 without a coding line, so there is no fallback."""
    declared = re.match(_CODING_LINE, data)
    return declared[1].decode() if declared else "utf-8"


PYTHON = Language(
    name="python",
    suffixes=(".py",),
    manifests=MANIFESTS,
    other_files=regex(r".*requirements.*\.(?:txt|in)|(?:uv|poetry|pdm)\.lock|METADATA|entry_points\.txt"),
    tests=regex(r"(?:^|/)(?:test_[^/]*|[^/]*_test|conftest)\.py$"),
    generated_folders=regex(r"__pycache__|site-packages|.*\.egg-info"),
    environment_markers=("pyvenv.cfg", "conda-meta"),
    package_marker="__init__.py",
    imports_skipped=True,
    encoding=_encoding,
    read=_read,
    agents=_agents,
    editor=_editor,
    mender=_mender,
    comments=_comments,
    prose_cuts=_prose_cuts,
    parses=_parses,
    projects=_projects,
    links=_links,
    names=_names,
    tokens=_tokens,
    default_name=_default_name,
    caches=("__pycache__", ".tox"),
    other_syntaxes=((".toml", "toml"),),
)
