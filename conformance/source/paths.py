"""Paths as they are shown and stored."""

import os


def relative_path(path: str | os.PathLike[str], start: str | os.PathLike[str] = os.curdir) -> str:
    """With forward slashes. On Windows nothing leads from one drive to another: the path is then absolute."""
    try:
        found = os.path.relpath(path, start)
    except ValueError:
        found = os.path.abspath(path)  # noqa: PTH100  (as relpath does, it follows no link)
    return found.replace(os.path.sep, "/")
