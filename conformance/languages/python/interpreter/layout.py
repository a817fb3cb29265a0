"""Finds the file that a module name stands for."""

import ast
import sys
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache

from msgspec import Struct

from conformance.languages.python.interpreter.mentions import nodes_in, statements_in
from conformance.source import disk
from conformance.source.files import SourceFile
from conformance.source.tree import Tree
from conformance.source.walk import stays_inside

# A project's own `mcp` folder is common, and does not hide the SDK from the code that runs.
_NEVER_SHADOWED = (
    "mcp.server.",
    "mcp.types.",
    "mcp.shared.",
    "mcp.client.",
    "fastmcp.",
    "pydantic.",
    "typing.",
    "os.",
    "sys.",
)


class Place(Struct, frozen=True):
    file: SourceFile | None  # None for a namespace package
    folder: str | None = None  # of a package; folders end with a slash, and the root is ""


@lru_cache(maxsize=4096)
def folder_of(name: str) -> str:
    return name[: name.rstrip("/").rfind("/") + 1]


def is_never_shadowed(dotted: str) -> bool:
    return f"{dotted}.".startswith(_NEVER_SHADOWED)


def _imported_packages(file: SourceFile) -> set[str]:
    """Those that it may import itself by. An empty name stands for a relative import."""
    names: set[str] = set()
    for statement in statements_in(file):
        if isinstance(statement, ast.ImportFrom):
            names.update([""] if statement.level else (statement.module or "").split("."))
        elif isinstance(statement, ast.Import):
            names.update(part for it in statement.names for part in it.name.split(".")[1:])
    return names


class Layout:
    def __init__(self, tree: Tree, project_folders: list[str], home: str = "") -> None:
        """`home` is the folder of the project that is being read."""
        self.tree = tree
        self.home = home
        self._projects = project_folders
        self._roots = [folder + below for folder in project_folders for below in ("", "src/")]
        self._folders = {""}
        for name in tree.files:
            if name.endswith(".py"):
                while (name := folder_of(name)) not in self._folders:
                    self._folders.add(name)
        self._search_path = cache(self._searched_from)
        self._edits_search_path = cache(self._mentions_search_path)
        self._children: dict[tuple[str, str], Place | None] = {}
        self._resolved: dict[tuple[str, str, int], Place | None] = {}

    def project_of(self, name: str) -> str:
        return max((it for it in self._projects if name.startswith(it)), key=len, default="")

    @cached_property
    def _files_by_project(self) -> dict[str, list[SourceFile]]:
        files: dict[str, list[SourceFile]] = {}
        for file in self.tree.ending(".py"):
            files.setdefault(self.project_of(file.name), []).append(file)
        return files

    @cached_property
    def sources(self) -> list[SourceFile]:
        """Of the home project and of those that it imports from. Its other neighbours say nothing of it."""
        used = [self.home]
        for project in used:  # it grows
            for file in self._files_by_project.get(project, ()):
                if len(used) < len(self._files_by_project):
                    used += sorted({self.project_of(it.name) for it in self._imported_by(file)} - {*used})
        return [file for project in used for file in self._files_by_project.get(project, ())]

    def _imported_by(self, file: SourceFile) -> Iterator[SourceFile]:
        for statement in statements_in(file):
            if isinstance(statement, ast.Import | ast.ImportFrom):
                base, level = getattr(statement, "module", None) or "", getattr(statement, "level", 0)
                for alias in statement.names:
                    place = self.resolve(f"{base}.{alias.name}".lstrip("."), file.name, level)
                    place = place or (self.resolve(base, file.name, level) if base else None)
                    if place and place.file:
                        yield place.file

    def place_of(self, file: SourceFile) -> Place:
        is_package = file.name.rpartition("/")[2] == "__init__.py"
        return Place(file, folder_of(file.name) if is_package else None)

    def _initialiser(self, folder: str) -> SourceFile | None:
        return self.tree.find(folder + "__init__.py")

    def package_of(self, place: Place) -> Place | None:
        inside = place.folder if place.folder is not None else place.file.name if place.file else ""
        file = self._initialiser(folder_of(inside)) if inside else None
        return self.place_of(file) if file else None

    def child(self, folder: str, name: str) -> Place | None:
        if (folder, name) not in self._children:
            self._children[folder, name] = self._child(folder, name)
        return self._children[folder, name]

    def _child(self, folder: str, name: str) -> Place | None:
        if not name or "/" in name or name.startswith("."):
            return None
        below = f"{folder}{name}/"
        if file := self._initialiser(below) or self.tree.find(f"{folder}{name}.py"):
            return self.place_of(file)
        return Place(None, below) if below in self._folders or self._was_skipped(below) else None

    def _was_skipped(self, folder: str) -> bool:
        """Whether it holds modules that the walk left out: Python imports them all the same."""
        if self.tree.root is None:
            return False
        path = self.tree.root / folder
        if not disk.is_folder(path) or not stays_inside(path, self.tree.root):
            return False
        return bool(disk.glob(path, "*.py", 1) or disk.glob(path, "*/*.py", 1))

    def module_name(self, file_name: str) -> str:
        """Its name from the project's root, or from the folder above its package if that is `src`."""
        root = max((root for root in self._roots if file_name.startswith(root)), key=len, default="")
        if root not in self._projects and self._initialiser(root):
            root = folder_of(root)
        parts = file_name.removeprefix(root).removesuffix(".py").split("/")
        return ".".join(parts[:-1] if parts[-1] == "__init__" else parts)

    def resolve(self, dotted: str, importer: str, level: int = 0) -> Place | None:
        key = (dotted, folder_of(importer), level)
        if key not in self._resolved:
            self._resolved[key] = self._resolve(*key)
        return self._resolved[key]

    def _resolve(self, dotted: str, folder: str, level: int) -> Place | None:
        if level:
            for _ in range(level - 1):
                folder = folder_of(folder)
            return self._descend(folder, dotted)
        if is_never_shadowed(dotted):
            return None
        is_standard, namespace = dotted.partition(".")[0] in sys.stdlib_module_names, None
        for start in self._search_path(folder, is_standard):
            place = self._descend(start, dotted)
            if place and place.file:
                return place
            namespace = namespace or place
        return namespace if not is_standard and dotted != "mcp" else None

    def _searched_from(self, folder: str, is_standard: bool) -> list[str]:
        ancestors = [folder]
        while ancestors[-1]:
            ancestors.append(folder_of(ancestors[-1]))
        project = self.project_of(folder)
        candidates = [*(it for it in ancestors if not self._initialiser(it)), *self._roots]
        if not is_standard and self._holds_scripts(folder):
            candidates += ancestors
        if not is_standard and self._edits_search_path(project):
            candidates += self._plain_folders
        # What the project finds by itself comes first, so that its neighbours change nothing.
        candidates.sort(key=lambda it: not it.startswith(project))
        return list(dict.fromkeys(candidates))

    def _holds_scripts(self, folder: str) -> bool:
        """A folder may have an `__init__.py` and still be used as a plain folder of scripts."""
        package = folder.rstrip("/").rpartition("/")[2]
        inside = (it for it in self.tree.ending(".py") if it.name.startswith(folder))
        return folder in self._roots or all(
            it.derived(_imported_packages).isdisjoint(("", package)) for it in inside
        )

    @cached_property
    def _plain_folders(self) -> list[str]:
        return sorted(it for it in self._folders if not self._initialiser(it))

    def _mentions_search_path(self, project: str) -> bool:
        return any(
            isinstance(node, ast.Attribute)
            and getattr(node.value, "attr", "") == "path"
            and ast.unparse(node.value).endswith("sys.path")
            for file in self._files_by_project.get(project, ())
            if "sys.path" in file.text
            for node in nodes_in(file)
        )

    def _descend(self, folder: str, dotted: str) -> Place | None:
        if not dotted:
            return Place(self._initialiser(folder), folder)
        top, *rest = dotted.split(".")
        place = self.child(folder, top)
        for part in rest:
            place = self.child(place.folder, part) if place and place.folder is not None else None
        return place

    def entries_in(self, folder: str) -> list[str]:
        return [it for it in self.tree.entries_in(folder) if it != "__pycache__/"]

    def names_in(self, folder: str) -> list[str]:
        """The Python files and folders directly inside a folder; folders end with a slash."""
        every = (*(name for name in self.tree.files if name.endswith(".py")), *self._folders)
        return sorted(name.removeprefix(folder) for name in every if name and folder_of(name) == folder)
