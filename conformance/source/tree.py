"""The files under one path that the user gave."""

import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

from conformance.model.errors import UsageError
from conformance.model.facts import Problem
from conformance.model.regexes import regex
from conformance.model.spans import Edit, Span
from conformance.source import disk
from conformance.source.conventions import (
    Conventions,
    Found,
    Selected,
    has_manifest,
    is_package,
    primary,
    suffixes_of,
)
from conformance.source.decoding import Decoded
from conformance.source.files import SourceFile
from conformance.source.paths import relative_path
from conformance.source.walk import LEADS_OUT, Skips, exclusion, stays_inside, walk

_LOCK_FACTOR = 10  # lock files are long, and only searched
_LOCK = regex(r"(?:\.lock|-lock\.\w+)$")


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
        self._skips = Skips()
        self._apart: tuple[str, ...] = ()  # names of folders that are out of focus, each with its slash
        self._conventions: Sequence[Conventions] = ()
        self.unread: dict[str, Problem] = {}  # by name: what may hold sources, and is not among the files
        self.noted: list[SourceFile] = []  # under the path, with a name that `open` was told to look out for
        self.selected: frozenset[str] = frozenset()  # the names of the files of secondary languages
        self.passed_over = 0  # how many of their sources do not count
        self.bundles: list[SourceFile] = []  # under the path, and not among the files

    @classmethod
    def open(
        cls,
        given: str | Path,
        skips: Skips,
        conventions: Sequence[Conventions],
        notable: re.Pattern[str] | None = None,
    ) -> "Tree":
        path = Path(os.path.abspath(given))  # noqa: PTH100  (resolve() would rename a linked path)
        if not disk.exists(path):
            raise UsageError(f"{given}: no such file or folder")
        is_folder = disk.is_folder(path)
        if not is_folder and path.suffix not in suffixes_of(conventions):
            *others, last = ("a folder", *(f"a {suffix} file" for suffix in suffixes_of(conventions)))
            raise UsageError(f"{given}: expected {', '.join(others)} or {last}")
        if is_folder and not disk.can_enter(path):
            raise UsageError(f"{given}: permission denied")
        start = path if is_folder else path.parent
        root = _project_root(start, primary(conventions))
        tree = cls._under(root, path, skips, conventions, notable)
        own = _secondary_root(start, conventions)
        if own in (None, root) or any(
            tree.in_focus(file.name) for file in tree.ending(*suffixes_of(primary(conventions)))
        ):
            return tree
        return cls._under(own or root, path, skips, conventions, notable)

    @classmethod
    def _under(
        cls,
        root: Path,
        path: Path,
        skips: Skips,
        conventions: Sequence[Conventions],
        notable: re.Pattern[str] | None,
    ) -> "Tree":
        focus = "" if path == root else path.relative_to(root).as_posix()
        # The folder of a loose file may be a whole home folder.
        own = [each for each in conventions if not each.select or path.name.endswith(each.suffixes)]
        deep = disk.is_folder(path) or root != path.parent or has_manifest(root, own)
        tree = cls(root, [], focus)
        tree._skips, tree._conventions = skips, conventions
        tree._apart = _names_under(root, skips.apart)
        tree._fill(root, deep, notable)
        return tree

    def _fill(self, root: Path, deep: bool, notable: re.Pattern[str] | None) -> None:
        shown, most = shown_prefix(root), self._skips.max_files

        def unread(name: str, cause: str) -> None:
            if self.in_focus(name):
                self.unread[name] = Problem("unreadable", cause, Span(shown + name))

        def note(name: str) -> None:
            if self.in_focus(name) and stays_inside(root / name, root):
                self.noted.append(self._on_disk(root, name, shown))

        names = list(
            walk(
                root,
                self._conventions,
                self.focus,
                deep=deep,
                skips=self._skips,
                unread=unread,
                notable=notable,
                note=note,
            )
        )
        opened = cache(lambda name: self._on_disk(root, name, shown))
        for each in self._conventions:
            names = self._narrowed(root, names, each, opened)
        sources = [name for name in names if self._conventions_of(name)]
        past = sorted(sources, key=lambda name: (not self.in_focus(name), name in self.selected))[most:]
        if past:
            detail = f"{len(sources):,} source files, and max-files is {most:,}: reading stopped here"
            self.unread[past[0]] = Problem("limit", detail, Span(shown + past[0]))
        dropped = set(past)
        self._unlisted = dict.fromkeys(dropped)
        self.files = {name: opened(name) for name in names if name not in dropped}

    def _narrowed(
        self, root: Path, names: list[str], own: Conventions, opened: Callable[[str], SourceFile]
    ) -> list[str]:
        """Without the files of a secondary language that do not count."""
        if not own.select:
            return names

        def is_own(name: str) -> bool:
            return own.wants(name.rpartition("/")[2])

        def below(folder: str) -> list[str]:
            path = root / folder
            if (
                not disk.is_folder(path)
                or disk.is_link(path)
                or exclusion(root, self.focus, self._skips)(f"{folder}/")
            ):
                return []
            inside = walk(path, [own], skips=self._skips)
            return [f"{folder}/{name}" for name in inside]

        others, found = [it for it in names if not is_own(it)], list(filter(is_own, names))
        is_alone = not any(map(self._conventions_of, others))
        chosen = own.select(Found(found, opened, below, is_alone)) if found else Selected([], [])
        asked = [it for it in found if it == self.focus and it not in (*chosen.names, *chosen.bundles)]
        self.selected |= {*chosen.names, *asked}
        self.passed_over += sum(it.endswith(own.suffixes) and it not in self.selected for it in found)
        self.bundles += [opened(it) for it in chosen.bundles if self.in_focus(it)]
        folders = {it.rpartition("/")[0] for it in self.selected}
        for name in [it for it in self.unread if is_own(it) and it.rpartition("/")[0] not in folders]:
            del self.unread[name]
        return [*others, *chosen.names, *asked]

    def _on_disk(self, root: Path, name: str, shown: str) -> SourceFile:
        path = shown + name
        if cause := dict(self._skips.refused).get(path):
            return SourceFile(name, path, Problem("limit", cause, Span(path)))
        factor = _LOCK_FACTOR if _LOCK.search(name) else 1
        own = self._conventions_of(name)
        return SourceFile(
            name,
            path,
            root / name,
            self._skips.max_file_size * factor,
            own.encoding if own else None,
            allows_nul=bool(own and own.allows_nul),
        )

    def _conventions_of(self, source: str) -> Conventions | None:
        return next((each for each in self._conventions if source.endswith(each.suffixes)), None)

    @classmethod
    def listed(
        cls,
        root: Path,
        names: Iterable[str],
        unread: Mapping[str, Problem],
        skips: Skips,
        conventions: Sequence[Conventions],
    ) -> "Tree":
        """From what an earlier walk found."""
        tree, shown = cls(root, []), shown_prefix(root)
        tree._skips, tree._conventions, tree.unread = skips, conventions, dict(unread)
        tree._apart = _names_under(root, skips.apart)
        tree.files = {name: tree._on_disk(root, name, shown) for name in names}
        return tree

    @classmethod
    def of(cls, texts: Mapping[str, str]) -> "Tree":
        """A tree in memory, from file names and their texts."""
        return cls(None, [SourceFile(name, name, Decoded(text)) for name, text in sorted(texts.items())])

    @cached_property
    def _shown(self) -> str:
        """What goes before a file's name in its path."""
        return shown_prefix(self.root) if self.root else ""

    def in_focus(self, name: str) -> bool:
        inside = not self.focus or f"{name}/".startswith(f"{self.focus}/")
        return inside and not f"{name}/".startswith(self._apart)

    def focused(self, focus: str) -> "Tree":
        """The same files, with another part asked for."""
        copy = self.holding(self.files.values())
        copy.focus, copy._apart = focus, ()
        copy.noted = [file for file in self.noted if copy.in_focus(file.name)]
        copy.bundles = [file for file in self.bundles if copy.in_focus(file.name)]
        return copy

    def ending(self, *suffixes: str) -> list[SourceFile]:
        return [file for name, file in self.files.items() if name.endswith(suffixes)]

    def find(self, name: str) -> SourceFile | None:
        """A file by name, even one that the walk skipped: code may import it all the same."""
        if name in self.files:
            return self.files[name]
        if name not in self._unlisted:
            self._unlisted[name] = self._open_unlisted(name)
        return self._unlisted[name]

    def entries_in(self, folder: str) -> list[str]:
        """All that is directly inside a folder, data included; folders end with a slash."""
        below = (name.removeprefix(folder) for name in self.files if name.startswith(folder))
        names = {"".join(name.partition("/")[:2]) for name in below}
        if self.root is not None:
            with contextlib.suppress(OSError, ValueError):
                if stays_inside(self.root / folder, self.root):
                    names |= {
                        it.name + "/" * (it.kind == "folder") for it in disk.entries(self.root / folder)
                    }
        return sorted(names)

    def found_unlisted(self) -> list[SourceFile]:
        """The skipped files that `find` has opened so far."""
        return [file for name, file in self._unlisted.items() if file and name not in self.files]

    def _open_unlisted(self, name: str) -> SourceFile | None:
        if self.root is None or not disk.is_file(self.root / name):
            return None
        if not stays_inside(self.root / name, self.root):
            told = any(f"{name}/".startswith(f"{other}/") for other in self.unread)
            own, is_below = self._conventions_of(name), ".." not in Path(name).parts
            if own and own.imports_skipped and is_below and not Path(name).is_absolute() and not told:
                self.unread[name] = Problem("unreadable", LEADS_OUT, Span(self._shown + name))
            return None
        return self._on_disk(self.root, name, self._shown)

    def at(self, path: str) -> SourceFile:
        """The file that a span's path names."""
        name = path.removeprefix(self._shown)
        file = self.find(name)
        if file is None:
            raise KeyError(path)
        return file

    def edited(self, edits: Iterable[Edit], added: Mapping[str, str] | None = None) -> "Tree":
        """A copy in memory that shares every unchanged file. `added` maps new names to their texts."""
        by_path: dict[str, list[Edit]] = defaultdict(list)
        for edit in edits:
            by_path[edit.span.path].append(edit)
        changed = [self.at(path).edited(its_edits) for path, its_edits in by_path.items()]
        new = [SourceFile(name, self._shown + name, Decoded(text)) for name, text in (added or {}).items()]
        return self.holding([*self.files.values(), *changed, *new])

    def holding(self, files: Iterable[SourceFile]) -> "Tree":
        """The same place, with these files listed."""
        copy = Tree(self.root, files, self.focus)
        copy._unlisted, copy._skips, copy.unread = self._unlisted, self._skips, self.unread
        copy._conventions, copy.noted, copy._apart = self._conventions, self.noted, self._apart
        copy.selected, copy.bundles = self.selected, self.bundles
        return copy


def _names_under(root: Path, folders: Iterable[Path]) -> tuple[str, ...]:
    return tuple(f"{relative_path(each, root)}/" for each in folders)


def shown_prefix(root: Path) -> str:
    relative = relative_path(root)
    return "" if relative == "." else relative.rstrip("/") + "/"


def _secondary_root(start: Path, conventions: Sequence[Conventions]) -> Path | None:
    for each in conventions:
        for folder in (start, *start.parents) if each.source_folders else ():
            if has_manifest(folder, [each]):
                way = start.relative_to(folder).parts
                return folder if not way or way[0] in each.source_folders else None
    return None


def _project_root(start: Path, conventions: Sequence[Conventions]) -> Path:
    """Climbs out of a package or a source folder, and no further: any other parent is a stranger."""
    folder = start
    while (
        is_package(folder, conventions) and not has_manifest(folder, conventions) and folder != folder.parent
    ):
        folder = folder.parent
    roots = [each.source_root for each in conventions if each.source_root]
    for ancestor in (folder, *folder.parents):
        if has_manifest(ancestor, conventions):
            way = folder.relative_to(ancestor)
            return ancestor if way.parts in ((), ("src",)) or any(map(way.is_relative_to, roots)) else folder
    return folder
