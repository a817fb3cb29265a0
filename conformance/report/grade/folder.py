"""The output folder: it holds the files of the last run only, and nothing of the user's is ever lost."""

import itertools
import json
import os
import shutil
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from hashlib import sha256
from pathlib import Path

from conformance.model.errors import UsageError
from conformance.report.json import json_text
from conformance.source.writing import check_destination

LEDGER = ".mcp-conformance-written.json"
KEPT = "kept"


def replace_files(folder: Path, files: Mapping[str, bytes]) -> dict[str, str]:
    """All or nothing. Returns where it moved each file that is not as an earlier run wrote it."""
    ledger = json_text({"files": {name: _digest(data) for name, data in files.items()}}).encode()
    new, moved, outdated = {**files, LEDGER: ledger}, {}, []
    path = folder
    try:
        with ExitStack() as undo:
            # Whatever needs room is written before anything is moved.
            drafts = {name: _draft(path := folder / name, data, undo) for name, data in new.items()}
            earlier = _earlier(folder)
            for name in sorted({*earlier, *new}):
                path = folder / name
                data = path.read_bytes() if path.is_file() and not path.is_symlink() else None
                is_ours = data is not None and (data == new.get(name) or _digest(data) == earlier.get(name))
                if is_ours or (name == LEDGER and data is not None):
                    outdated.append(_move(path, _beside(path), undo))
                elif os.path.lexists(path):
                    moved[name] = _free_place(folder, name)
                    _move(path, folder / moved[name], undo)
                if name in drafts:
                    _move(drafts[name], path, undo)
            undo.pop_all()
    except OSError as error:
        raise UsageError(f"{path}: could not be written: {error.strerror}") from None
    for path in outdated:
        with suppress(OSError):
            path.unlink()
            path.parent.rmdir()  # only if that left it empty
    return moved


def _beside(path: Path) -> Path:
    return path.with_name(f".{os.urandom(8).hex()}.part")


def _draft(path: Path, data: bytes, undo: ExitStack) -> Path:
    _make_folder(path.parent, undo)
    check_destination(path)
    draft = _beside(path)
    undo.callback(draft.unlink, missing_ok=True)
    with draft.open("xb") as file:
        if path.is_file():
            shutil.copymode(path, draft)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    return draft


def _move(source: Path, target: Path, undo: ExitStack) -> Path:
    _make_folder(target.parent, undo)
    source.rename(target)
    undo.callback(target.rename, source)
    return target


def _make_folder(folder: Path, undo: ExitStack) -> None:
    for each in reversed((folder, *folder.parents)):
        if not each.is_dir():
            each.mkdir()
            undo.callback(each.rmdir)


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()


def _earlier(folder: Path) -> dict[str, str]:
    """A damaged ledger vouches for nothing, and none vouches for a file outside its folder."""
    try:
        listed = json.loads((folder / LEDGER).read_bytes())["files"].items()
        root = folder.resolve()
        return {name: digest for name, digest in listed if root in (folder / name).resolve().parents}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}


def _free_place(folder: Path, name: str) -> str:
    places = (f"{KEPT}/{number}/{name}" for number in itertools.count(1))
    return next(each for each in places if not os.path.lexists(folder / each))
