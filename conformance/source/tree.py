"""The files under one path that the user gave."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from conformance.model.errors import UsageError
from conformance.model.spans import Edit
from conformance.source.decoding import Decoded
from conformance.source.files import SourceFile
from conformance.source.walk import PROJECT_MANIFESTS, Skips, stays_inside, walk


class Tree:
    """A project's sources and manifests.

    When the path is a file, a package or a source folder, the root is the project round it and `focus`
    names the part that was asked for. The rest only serves to resolve names and find the manifest.
    """

    def __init__(self, root: Path | None, files: Iterable[SourceFile], focus: str = "") -> None:
        self.root = root  # None for a tree held in memory
        self.focus = focus
        self.files = {file.name: file for file in files}
        self._unlisted: dict[str, SourceFile | None] = {}

    @classmethod
    def open(cls, given: str | Path, skips: Skips | None = None) -> "Tree":
        path = Path(os.path.abspath(given))  # noqa: PTH100  (resolve() would rename a linked path)
        if not os.path.lexists(path):
            raise UsageError(f"{given}: no such file or folder")
        is_folder = path.is_dir()
        if not is_folder and path.suffix not in (".py", ".java"):
            raise UsageError(f"{given}: expected a folder, a .py file or a .java file")
        if is_folder and not os.access(path, os.R_OK | os.X_OK):
            raise UsageError(f"{given}: permission denied")
        root = _project_root(path if is_folder else path.parent)
        focus = "" if path == root else path.relative_to(root).as_posix()
        # The folder of a loose file may be a whole home folder.
        deep = is_folder or root != path.parent or _has_manifest(root)
        shown = _shown_prefix(root)
        files = [
            SourceFile(name, shown + name, root / name) for name in walk(root, focus, deep=deep, skips=skips)
        ]
        return cls(root, files, focus)

    @classmethod
    def of(cls, texts: Mapping[str, str]) -> "Tree":
        """A tree in memory, from file names and their texts."""
        return cls(None, [SourceFile(name, name, Decoded(text)) for name, text in sorted(texts.items())])

    def in_focus(self, name: str) -> bool:
        return not self.focus or f"{name}/".startswith(f"{self.focus}/")

    def ending(self, *suffixes: str) -> list[SourceFile]:
        return [file for name, file in self.files.items() if name.endswith(suffixes)]

    def find(self, name: str) -> SourceFile | None:
        """A file by name, even one that the walk skipped: code may import it all the same."""
        if name in self.files:
            return self.files[name]
        if name not in self._unlisted:
            self._unlisted[name] = self._open_unlisted(name)
        return self._unlisted[name]

    def _open_unlisted(self, name: str) -> SourceFile | None:
        if self.root is None or not os.path.isfile(self.root / name):  # noqa: PTH113  (never raises)
            return None
        if not stays_inside(self.root / name, self.root):
            return None
        return SourceFile(name, _shown_prefix(self.root) + name, self.root / name)

    def at(self, path: str) -> SourceFile:
        """The file that a span's path names."""
        name = path.removeprefix(_shown_prefix(self.root)) if self.root else path
        file = self.find(name)
        if file is None:
            raise KeyError(path)
        return file

    def edited(self, edits: Iterable[Edit], added: Mapping[str, str] | None = None) -> "Tree":
        """A copy in memory that shares every unchanged file. `added` maps new names to their texts."""
        by_path: dict[str, list[Edit]] = defaultdict(list)
        for edit in edits:
            by_path[edit.span.path].append(edit)
        shown = _shown_prefix(self.root) if self.root else ""
        changed = [self.at(path).edited(its_edits) for path, its_edits in by_path.items()]
        new = [SourceFile(name, shown + name, Decoded(text)) for name, text in (added or {}).items()]
        copy = Tree(self.root, [*self.files.values(), *changed, *new], self.focus)
        copy._unlisted = self._unlisted
        return copy


def _shown_prefix(root: Path) -> str:
    try:
        relative = Path(os.path.relpath(root)).as_posix()
    except ValueError:  # another drive
        relative = root.as_posix()
    return "" if relative == "." else relative.rstrip("/") + "/"


def _has_manifest(folder: Path) -> bool:
    return any(os.path.lexists(folder / name) for name in PROJECT_MANIFESTS)


def _project_root(start: Path) -> Path:
    """Climbs out of a Python package or a src folder, and no further: any other parent is a stranger."""
    folder = start
    while os.path.lexists(folder / "__init__.py") and not _has_manifest(folder) and folder != folder.parent:
        folder = folder.parent
    for ancestor in (folder, *folder.parents):
        if _has_manifest(ancestor):
            way = folder.relative_to(ancestor).parts
            return ancestor if way in ((), ("src",)) or way[:2] == ("src", "main") else folder
    return folder
