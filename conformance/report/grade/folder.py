"""The output folder: it holds the files of the last run only, and nothing of the user's is ever lost."""

import itertools
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from conformance.model.errors import UsageError
from conformance.report.json import json_text
from conformance.source.writing import check_destination, write_whole

LEDGER = ".mcp-conformance-written.json"
KEPT = "kept"


def replace_files(folder: Path, files: Mapping[str, bytes]) -> dict[str, str]:
    """Returns where it moved each file that was in the way and is not as an earlier run wrote it."""
    try:
        for name in (*files, LEDGER):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            check_destination(folder / name)
        earlier, moved = _earlier(folder), {}
        for name in sorted({*earlier, *files}):
            path = folder / name
            data = path.read_bytes() if path.is_file() and not path.is_symlink() else None
            if data is not None and data == files.get(name):
                continue
            if data is None or _digest(data) != earlier.get(name):
                if os.path.lexists(path):
                    moved[name] = _keep(folder, name)
            elif name not in files:
                path.unlink()
                with suppress(OSError):
                    if path.parent != folder:
                        path.parent.rmdir()  # only if that left it empty
        for name, data in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            write_whole(folder / name, data)
        write_whole(folder / LEDGER, json_text({"files": {name: _digest(files[name]) for name in files}}))
    except OSError as error:
        raise UsageError(f"{error.filename or folder}: could not be written: {error.strerror}") from None
    return moved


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


def _keep(folder: Path, name: str) -> str:
    places = (f"{KEPT}/{number}/{name}" for number in itertools.count(1))
    place = next(each for each in places if not os.path.lexists(folder / each))
    (folder / place).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).rename(folder / place)
    return place
