"""Finds who handed in what, in a folder or in an archive such as Moodle's."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from conformance.grade.unpacking import is_litter, is_wanted
from conformance.languages import MANIFESTS, is_source, leading
from conformance.model.errors import UsageError
from conformance.source.archives import (
    ArchiveError,
    Limits,
    Member,
    archive_stem,
    composed,
    disk_members,
    open_archive,
)

# The id is a student's or a group's. The default group has none.
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?", re.DOTALL)
_TOOL_FOLDER = re.compile(
    r"\.(?:venv|env|tox|nox|idea|vscode|settings|metadata|history|github|hg|svn|mvn|m2|gradle"
    r"|ipynb_checkpoints|\w*cache|Trash(?:es|-\d+)?)"
)
# A whole class is bounded more loosely, so that one student's excess is charged to that student.
_CLASS_LIMITS = Limits(size=20_000_000_000, ratio=1_100)


class HandIn(Struct, frozen=True):
    name: str
    moodle_id: str | None
    members: list[Member]
    shares_name: bool = False


@contextmanager
def open_class(path: Path, output: Path | None, warn: Callable[[str], None]) -> Iterator[list[HandIn]]:
    """In the order of their names. `output` is no submission, even if it lies among them."""
    if not path.exists():
        raise UsageError(f"{path}: no such file or folder")
    if not path.is_dir() and not (path.is_file() and archive_stem(path.name) is not None):
        raise UsageError(f"{path}: expected a folder of submissions, or a zip of them")
    with ExitStack() as held:
        try:
            members = (
                _folder_members(path, output)
                if path.is_dir()
                else held.enter_context(open_archive(path, _CLASS_LIMITS))
            )
        except (ArchiveError, OSError) as error:
            raise UsageError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
        members = [each for each in members if each.name and is_wanted(each.name)]
        members = _unwrapped(_without_hidden(members, warn), zipped=not path.is_dir())
        own = leading(each.name for each in members)
        if any(each.name in it.manifests for each in members for it in own):
            raise UsageError(f"{path}: this is one project; give the folder that holds each student's")
        hand_ins = _told_apart(_grouped(_without_hidden(members, warn), warn))
        if not hand_ins:
            raise UsageError(f"{path}: no submission found; expected a folder or an archive for each student")
        yield sorted(hand_ins, key=lambda each: (_alphabetical(each.name), each.name))


def _folder_members(folder: Path, output: Path | None) -> list[Member]:
    written = output and Path(os.path.realpath(output))
    return [
        member
        for path in sorted(folder.resolve().iterdir())
        if not _TOOL_FOLDER.fullmatch(path.name) and path != written
        for member in disk_members(path, path.name, lambda name: not is_litter(name))
    ]


def _without_hidden(members: list[Member], warn: Callable[[str], None]) -> list[Member]:
    """A name that starts with a dot is a student's if there is work under it, as for ".NET team"."""
    by_top: dict[str, list[Member]] = {}
    for member in members:
        by_top.setdefault(member.name.partition("/")[0], []).append(member)
    kept = []
    for top, inside in by_top.items():
        if _TOOL_FOLDER.fullmatch(top):
            continue
        is_hidden = top.startswith(".") and top != ".." and not _MOODLE.fullmatch(top)
        if not is_hidden or any(is_source(each.name) or archive_stem(each.name) for each in inside):
            kept += inside
        elif any("/" in each.name for each in inside):
            warn(f"{top}: left out, as it is hidden and holds neither an archive nor a source file")
    return kept


def _unwrapped(members: list[Member], *, zipped: bool) -> list[Member]:
    """Takes off the folder that zipping or unzipping a whole class puts round it."""
    tops = {each.name.partition("/")[0] for each in members}
    if len(tops) != 1 or _MOODLE.fullmatch(min(tops)):
        return members
    inner = [replace(each, name=each.name.partition("/")[2]) for each in members if "/" in each.name]
    names = {each.name.partition("/")[0] for each in inner}
    is_project = any(name in MANIFESTS or is_source(name) for name in names)
    if any(map(_MOODLE.fullmatch, names)) or (zipped and names and not is_project):
        return inner
    return members


def _grouped(members: list[Member], warn: Callable[[str], None]) -> list[tuple[str, HandIn]]:
    """Each with what tells it from a namesake: its Moodle id, or the name of its folder or file."""
    found: dict[tuple[str, str], HandIn] = {}

    def add(label: str, name: str, member: Member, moodle_id: str | None = None) -> None:
        name = composed(name)
        found.setdefault((label, name), HandIn(name, moodle_id, [])).members.append(member)

    for member in members:
        top, _, rest = member.name.partition("/")
        is_folder = bool(rest) or member.kind == "folder"
        if not top or top == "..":
            warn(f"{member.name}: left out, as it leads out of the archive")
        elif match := _MOODLE.fullmatch(top):
            name, number = match["name"], match["id"]
            inside = "/".join(filter(None, (match["file"], rest))) or ("" if is_folder else "file")
            shown = f"{name} {number}" if number and name == "Participant" else name
            add(number or name, shown, replace(member, name=inside), number)
        elif is_folder:
            add(f"{top}/", top, replace(member, name=rest))
        elif stem := archive_stem(top):
            add(top, stem, member)
        elif is_source(top):
            add(top, top.rpartition(".")[0] or top, member)
        elif member.kind == "link":
            add(f"{top}/", top, member)
        else:
            warn(f"{top}: left out, as it is neither a folder, an archive nor a source file")
    return [(composed(label), hand_in) for (label, _), hand_in in found.items()]


def _told_apart(found: list[tuple[str, HandIn]]) -> list[HandIn]:
    """Names that differ only in how an accent is written look alike, so they are numbered."""
    uses = Counter(each.name.casefold() for _, each in found)
    seen: Counter[tuple[str, str]] = Counter()
    hand_ins = []
    for label, each in found:
        seen[label, each.name] += 1
        number = f" {rank}" if (rank := seen[label, each.name]) > 1 else ""
        if uses[each.name.casefold()] > 1:
            each = replace(each, name=f"{each.name} ({label}{number})", shares_name=True)
        hand_ins.append(each)
    return hand_ins


def _alphabetical(name: str) -> str:
    letters = unicodedata.normalize("NFD", name.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
