"""Ships rules/ and mutants/ inside the wheel, and every shipped TOML file ready parsed.

A static force-include would also make them importable top-level names in an editable install.
"""

import json
import tomllib
from binascii import crc32
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

DATA = ("rules", "mutants")


def prepare(root: Path, target: Path) -> None:
    """Writes what conformance/source/prepared.py reads: the table of each file."""
    for file in (file for folder in (*DATA, "conformance") for file in (root / folder).rglob("*.toml")):
        content = file.read_bytes()
        table = json.dumps(tomllib.loads(content.decode()), allow_nan=False, separators=(",", ":"))
        (target / f"{file.stem}-{crc32(content)}.json").write_text(table, "utf-8")


class ShipData(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = TemporaryDirectory()
        if version == "standard":
            for folder in DATA:
                build_data["force_include"][folder] = f"conformance/_data/{folder}"
            prepare(Path(self.root), Path(self._scratch.name))
            build_data["force_include"][self._scratch.name] = "conformance/_data/prepared"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
