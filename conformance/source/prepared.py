"""Parses TOML. The files that ship in a wheel were parsed when it was built, by hatch_build.py."""

import tomllib
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

PREPARED = Path(__file__).parent.parent / "_data" / "prepared.json"


@cache
def _tables(file: Path) -> dict[str, msgspec.Raw]:
    try:
        return msgspec.json.decode(file.read_bytes(), type=dict[str, msgspec.Raw])
    except (OSError, msgspec.DecodeError):  # a checkout has none
        return {}


def parse_toml(text: str) -> dict[str, Any]:
    """A table is found by the digest of its text, so an edited file never gets the old one."""
    ready = _tables(PREPARED).get(sha256(text.encode(errors="surrogatepass")).hexdigest())
    return tomllib.loads(text) if ready is None else msgspec.json.decode(ready, type=dict)
