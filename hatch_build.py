"""Ships rules/ and mutants/ inside the wheel, and every shipped TOML file ready parsed.

A static force-include would also make them importable top-level names in an editable install.
"""

import json
import tomllib
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

DATA = ("rules", "mutants")


def prepared(root: Path) -> str:
    """What conformance/source/prepared.py reads: the digest of each file, with its table."""
    files = sorted(file for folder in (*DATA, "conformance") for file in (root / folder).rglob("*.toml"))
    tables = {sha256(it).hexdigest(): tomllib.loads(it.decode()) for it in map(Path.read_bytes, files)}
    return json.dumps(tables, allow_nan=False, separators=(",", ":"))


class ShipData(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = TemporaryDirectory()
        if version == "standard":
            for folder in DATA:
                build_data["force_include"][folder] = f"conformance/_data/{folder}"
            tables = Path(self._scratch.name, "prepared.json")
            tables.write_text(prepared(Path(self.root)), "utf-8")
            build_data["force_include"][str(tables)] = "conformance/_data/prepared.json"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
