"""Turns what one student handed in into a project in a scratch folder."""

import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from conformance.languages import LANGUAGES, has_manifest, is_package, is_source, language_of, leading
from conformance.languages.record import Language
from conformance.source.archives import (
    ArchiveError,
    Limits,
    Member,
    Unpacker,
    UnsafeArchive,
    archive_stem,
    composed,
    needing_room,
    open_archive,
)

_LITTER = re.compile(
    r"(?:^|/)(?:__MACOSX|\.git|\.DS_Store|\._[^/]*|Thumbs\.db|desktop\.ini|site-packages)(?:/|$)"
)
_CACHE = re.compile(r"(?:^|/)(?:__pycache__|node_modules|\.?venv)/")


class Project(Struct, frozen=True):
    root: Path
    left_out: tuple[str, ...]  # each with its cause
    top: Path  # holds all that was handed in, such as a scorer or reports beside the root


def is_litter(name: str) -> bool:
    """What systems and installers leave, under names that no code can import."""
    return _LITTER.search(name) is not None


def is_wanted(name: str) -> bool:
    """Sources are kept even in a cache, since a server may import them from there."""
    importable = (language := language_of(name)) is not None and language.imports_skipped
    return not is_litter(name) and (importable or not _CACHE.search(name))


@needing_room()
def unpack(members: Iterable[Member], folder: Path, limits: Limits) -> Project:
    """`folder` is new. Raises ArchiveError when no source is left, or when a limit is passed."""
    top, unpacker = folder / "project", Unpacker(limits)
    top.mkdir(parents=True)
    unpacker.write(members, top)
    left_out = _open_nested(top, unpacker, 1)
    left_out += [f"{name}: a link, which is not followed" for name in unpacker.links]
    if left_out and not _holds_sources(top):
        raise ArchiveError("; ".join(left_out[:3]))
    if not any(path.is_file() for path in top.rglob("*")):
        raise ArchiveError("it holds no file")
    return Project(_project_root(top), tuple(left_out), top)


def _open_nested(folder: Path, unpacker: Unpacker, depth: int) -> list[str]:
    """Each archive becomes a folder. Gives those that could not."""
    failures = []
    for path in _archives(folder):
        if depth > unpacker.limits.nesting:
            raise UnsafeArchive(f"archives are nested more than {unpacker.limits.nesting} deep")
        target = path.with_name((archive_stem(path.name) or "").strip(".") or "archive")
        while target.exists():
            target = target.with_name(f"{target.name}_")
        try:
            with open_archive(path, unpacker.limits) as members:
                unpacker.write(_without_namesake(members, target.name), target)
        except UnsafeArchive as error:
            raise UnsafeArchive(f"{path.name}: {error}") from None
        except ArchiveError as error:
            shutil.rmtree(target, ignore_errors=True)  # half a project would get half a mark
            failures.append(f"{path.name}: {error}")
        path.unlink()
        if target.is_dir():
            failures += _open_nested(target, unpacker, depth + 1)
    return failures


def _without_namesake(members: list[Member], name: str) -> list[Member]:
    """src.zip, which holds src/, gives src and not src/src."""
    files = (replace(each, name=composed(each.name)) for each in members if each.kind != "folder")
    wanted = [each for each in files if is_wanted(each.name)]
    if not all(each.name.startswith(f"{name}/") for each in wanted):
        return wanted
    return [replace(each, name=each.name[len(name) + 1 :]) for each in wanted]


def _archives(folder: Path) -> list[Path]:
    """An archive inside a project is that project's data, and stays shut."""
    if has_manifest(folder) and _holds_sources(folder):
        return []
    found = []
    for path in sorted(folder.iterdir()):
        if path.is_dir():
            found += _archives(path)
        elif archive_stem(path.name) is not None:
            found.append(path)
    return found


def _holds_sources(folder: Path, among: Sequence[Language] = LANGUAGES) -> bool:
    return any(is_source(path.name, among) for path in folder.rglob("*"))


def _project_root(top: Path) -> Path:
    """Goes down through wrappers, whatever reports and pictures lie beside them."""
    own = leading(path.name for path in top.rglob("*"))
    if is_package(top) and not has_manifest(top, own):
        return top.parent  # a package is read from the folder above it
    root = top
    while not has_manifest(root, own):
        inside = [
            path
            for path in root.iterdir()
            if is_source(path.name, own) or (path.is_dir() and _holds_sources(path, own))
        ]
        if len(inside) != 1 or not inside[0].is_dir():
            break
        if not has_manifest(inside[0], own) and (inside[0].name == "src" or is_package(inside[0])):
            break
        root = inside[0]
    return root
