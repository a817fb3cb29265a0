"""Python's record."""

import re
import sys

from conformance.edit.editor import Editor
from conformance.languages.record import Language
from conformance.model.facts import Reading
from conformance.model.spans import Span
from conformance.source.files import SourceFile
from conformance.source.tree import Tree

_CODING_LINE = rb"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)"


def _read(tree: Tree) -> Reading:
    from conformance.languages.python.reader import read_python

    return read_python(tree)


def _editor(file: SourceFile) -> Editor:
    from conformance.languages.python.editor import PythonEditor

    return PythonEditor(file)


def _comments(file: SourceFile) -> list[Span]:
    from conformance.languages.python.syntax.comments import comments

    return list(comments(file))


def _encoding(data: bytes) -> str:
    """Python itself refuses anything but UTF-8 without a coding line, so there is no fallback."""
    declared = re.match(_CODING_LINE, data)
    return declared[1].decode() if declared else "utf-8"


PYTHON = Language(
    name="python",
    suffixes=(".py",),
    manifests=("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "requirements.txt"),
    other_files=re.compile(
        r".*requirements.*\.(?:txt|in)|(?:uv|poetry|pdm)\.lock|METADATA|entry_points\.txt"
    ),
    tests=re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_test|conftest)\.py$"),
    generated_folders=re.compile(r"__pycache__|site-packages|.*\.egg-info"),
    environment_markers=("pyvenv.cfg", "conda-meta"),
    package_marker="__init__.py",
    imports_skipped=True,
    encoding=_encoding,
    read=_read,
    editor=_editor,
    comments=_comments,
    standard_library=sys.stdlib_module_names,
    other_syntaxes=((".toml", "toml"),),
    runs_on_import=True,
)
