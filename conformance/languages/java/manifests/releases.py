"""The release of Java that a build compiles for."""

import re
from collections.abc import Iterable

from conformance.source.files import SourceFile

_SETTING = re.compile(
    r"<(?:maven\.compiler\.)?(?:release|source)>\s*([^<]*?)\s*<|<java\.version>\s*([^<]*?)\s*<"
    r"|\b(?:sourceCompatibility|JavaLanguageVersion\.of|options\.release(?:\.set)?)[ =(]+([^\n)}]*)"
)
_REFERENCE = re.compile(r"\$\{(?:java\.version|maven\.compiler\.(?:release|source))\}")
_NUMBER = re.compile(r"""(?:JavaVersion\.VERSION_)?["']?(?:1[._])?([0-9]{1,3})["']?\s*""")


def latest_release(manifests: Iterable[SourceFile]) -> int | None:
    """The highest that they name, whichever wins. None if they name none, or one that is not a number."""
    written = ["".join(groups) for file in manifests for groups in _SETTING.findall(file.text)]
    numbers = [_NUMBER.fullmatch(it) for it in written if not _REFERENCE.fullmatch(it)]
    return max(int(it[1]) for it in numbers if it) if numbers and all(numbers) else None
