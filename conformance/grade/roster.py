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
from conformance.languages import MANIFESTS, is_source
from conformance.model.errors import UsageError
from conformance.source.archives import ArchiveError, Limits, Member, archive_stem, disk_members, open_archive

_MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?", re.DOTALL)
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
        members = _unwrapped(members, zipped=not path.is_dir())
        if any(each.name in MANIFESTS for each in members):
            raise UsageError(f"{path}: this is one project; give the folder that holds each student's")
        hand_ins = _told_apart(_grouped(members, warn))
        if not hand_ins:
            raise UsageError(f"{path}: no submission found; expected a folder or an archive for each student")
        yield sorted(hand_ins, key=lambda each: (_alphabetical(each.name), each.name))


def _folder_members(folder: Path, output: Path | None) -> list[Member]:
    written = output and Path(os.path.realpath(output))
    return [
        member
        for path in sorted(folder.resolve().iterdir())
        if not path.name.startswith(".") and path != written
        for member in disk_members(path, path.name, lambda name: not is_litter(name))
    ]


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


def _grouped(members: list[Member], warn: Callable[[str], None]) -> dict[str, HandIn]:
    """By Moodle id, or else by the name of the folder or file."""
    found: dict[str, HandIn] = {}
    for member in members:
        top, _, rest = member.name.partition("/")
        is_folder = bool(rest) or member.kind == "folder"
        if not top or top == "..":
            warn(f"{member.name}: left out, as it leads out of the archive")
        elif top.startswith("."):
            continue
        elif match := _MOODLE.fullmatch(top):
            name = f"Participant {match['id']}" if match["name"] == "Participant" else match["name"]
            inside = "/".join(filter(None, (match["file"], rest))) or ("" if is_folder else "file")
            hand_in = found.setdefault(match["id"], HandIn(name, match["id"], []))
            hand_in.members.append(replace(member, name=inside))
        elif is_folder:
            found.setdefault(f"{top}/", HandIn(top, None, [])).members.append(replace(member, name=rest))
        elif stem := archive_stem(top):
            found[top] = HandIn(stem, None, [member])
        elif is_source(top):
            found[top] = HandIn(top.rpartition(".")[0], None, [member])
        elif member.kind == "link":
            found[f"{top}/"] = HandIn(top, None, [member])
        else:
            warn(f"{top}: left out, as it is neither a folder, an archive nor a source file")
    return found


def _told_apart(found: dict[str, HandIn]) -> list[HandIn]:
    uses = Counter(each.name.casefold() for each in found.values())
    return [
        replace(each, name=f"{each.name} ({key})", shares_name=True)
        if uses[each.name.casefold()] > 1
        else each
        for key, each in found.items()
    ]


def _alphabetical(name: str) -> str:
    letters = unicodedata.normalize("NFD", name.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
