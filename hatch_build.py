"""Ships rules/ and mutants/ inside the wheel.

A static force-include would also make them importable top-level names in an editable install.
"""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ShipData(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "standard":
            for folder in ("rules", "mutants"):
                build_data["force_include"][folder] = f"conformance/_data/{folder}"
