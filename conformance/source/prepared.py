"""The TOML files that ship in a wheel were parsed when it was built, by hatch_build.py."""

from binascii import crc32
from pathlib import Path
from typing import Any

import msgspec

PACKAGE = Path(__file__).parent.parent
PREPARED = PACKAGE / "_data" / "prepared"


def prepared_table(file: Path, content: bytes) -> dict[str, Any] | None:
    """A table is named after a checksum of its text, so an edited file does not get the old one."""
    if file.parts[: len(PACKAGE.parts)] != PACKAGE.parts:
        return None
    try:
        return msgspec.json.decode((PREPARED / f"{file.stem}-{crc32(content)}.json").read_bytes(), type=dict)
    except (OSError, msgspec.DecodeError):  # a checkout has none
        return None
