"""Configuration files in folders below a path that is checked."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from conformance.checking.config import FILE_NAME, MANIFEST, ConfigFile, config_in
from conformance.checking.translation import Words
from conformance.checking.wording import Lang
from conformance.languages import PRIMARY
from conformance.model.regexes import regex
from conformance.model.results import Notice
from conformance.model.spans import Span
from conformance.source.tree import shown_prefix
from conformance.source.walk import Skips, walk

_NAMES = regex(rf"(?:{re.escape(FILE_NAME)}|{re.escape(MANIFEST)})\Z")


def configs_below(path: str | Path, outer: ConfigFile, skips: Skips) -> list[Path]:
    """One for each folder. The outer file, and those that it extends, are read already."""
    if not os.path.isdir(path):  # noqa: PTH112  (never raises)
        return []
    names: list[str] = []
    list(walk(Path(path), PRIMARY, skips=skips, notable=_NAMES, note=names.append))
    folders = sorted({Path(path, name).parent for name in names if "/" in name})
    read = {os.path.realpath(each.path) for each in outer.layers}
    return [found for found in map(config_in, folders) if found and os.path.realpath(found) not in read]


def unread_notices(files: Iterable[Path], lang: Lang) -> list[Notice]:
    say = Words(lang)
    return [
        Notice(
            "unread-configuration",
            say("{path} is not read: check its folder, or set nested = true in a file above it", path=path),
            Span(path),
        )
        for path in (shown_prefix(file.parent) + file.name for file in files)
    ]
