"""Paths as code hosts want them: from the root of the repository, wherever the command ran."""

import os
from pathlib import Path

_CHECKOUT_VARIABLES = ("GITHUB_WORKSPACE", "CI_PROJECT_DIR")  # for a checkout that has no .git


def repository_path(shown: str) -> str:
    """A file that is in no repository keeps its path from the working folder."""
    file = Path(os.path.normpath(Path.cwd() / shown))
    checkouts = (Path(os.environ[name]).resolve() for name in _CHECKOUT_VARIABLES if os.environ.get(name))
    # The working folder's repository comes first, so that a submodule's file is named from the outer one.
    for root in (_git_root(Path.cwd()), _git_root(file), *checkouts):
        if root is not None and file.is_relative_to(root):
            return file.relative_to(root).as_posix()
    return Path(shown).as_posix()


def _git_root(start: Path) -> Path | None:
    return next((folder for folder in (start, *start.parents) if os.path.lexists(folder / ".git")), None)
