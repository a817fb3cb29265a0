"""Chooses the editor of a file."""

from conformance.edit.editor import Editor
from conformance.source.files import SourceFile


def editor_for(file: SourceFile) -> Editor | None:
    """None for a manifest. A parser is imported only when its language is there."""
    if file.name.endswith(".java"):
        from conformance.languages.java.editor import JavaEditor

        return JavaEditor(file)
    if file.name.endswith(".py"):
        from conformance.languages.python.editor import PythonEditor

        return PythonEditor(file)
    return None
