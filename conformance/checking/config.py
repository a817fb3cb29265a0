"""The configuration file: its keys, and where it is found."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, field

from conformance.checking.kinds.base import Requirements
from conformance.checking.rules import Score, Weight
from conformance.checking.wording import Lang
from conformance.model.errors import UsageError
from conformance.model.results import Severity
from conformance.source.files import MAX_FILE_SIZE
from conformance.source.records import Record, convert, read_toml, without_version
from conformance.source.walk import LEADS_OUT, MAX_FILES, stays_inside

FILE_NAME = "mcp-conformance.toml"
_MANIFEST = "pyproject.toml"
_TABLE = "mcp-conformance"
_TABLE_HEADING = re.compile(rb"""^[ \t]*\[+[ \t]*tool\.["']?mcp-conformance""", re.MULTILINE)


class RuleChange(Record, frozen=True):
    """How a project changes one rule."""

    severity: Severity | None = None
    weight: Weight | None = None
    cap: Score | None = None
    options: dict[str, Any] = field(default_factory=dict)
    extend_options: dict[str, Any] = field(default_factory=dict)


class Config(Record, frozen=True):
    """The configuration of mcp-conformance. Paths and patterns are relative to the folder of the file."""

    profile: str = "default"
    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    max_file_size: Annotated[int, Meta(ge=1)] = MAX_FILE_SIZE
    max_files: Annotated[int, Meta(ge=1)] = MAX_FILES
    strict: bool = False
    min_score: Score | None = None
    lang: Lang = "en"
    baseline: str | None = None
    rule_folders: tuple[str, ...] = ()
    operator_folders: tuple[str, ...] = ()
    ignore_operators: tuple[str, ...] = ()
    require: Requirements = field(default_factory=Requirements)
    rules: dict[str, RuleChange] = field(default_factory=dict)


class ConfigFile(Struct, frozen=True):
    values: Config = field(default_factory=Config)
    path: Path = Path(FILE_NAME)

    def beside(self, name: str) -> Path:
        return self.path.parent / name

    def error(self, key: str, message: str) -> UsageError:
        return UsageError(f"{self.path}: {message} (in {key})")


def load_config(given: str | Path) -> ConfigFile:
    path = Path(given)
    table = _table_in_manifest(path) if path.name == _MANIFEST else read_toml(path)
    if table is None:
        raise UsageError(f"{path}: there is no table [tool.{_TABLE}]")
    if not isinstance(table, dict):
        raise UsageError(f"{path}: tool.{_TABLE} must be a table")
    return ConfigFile(convert(without_version(table, path), Config, str(path)), path)


def find_config(start: str | Path) -> Path | None:
    """The nearest one at or above a path, within its Git repository."""
    path = Path(os.path.abspath(start))  # noqa: PTH100  (a linked path keeps its own parents)
    for folder in (path, *path.parents):
        if os.path.lexists(folder / FILE_NAME):
            return _unless_it_leads_out(folder / FILE_NAME)
        if _configures_us(folder / _MANIFEST):
            return folder / _MANIFEST
        if os.path.lexists(folder / ".git"):
            break
    return None


def _unless_it_leads_out(found: Path) -> Path:
    """Projects of one repository may share a file through links."""
    top = next((each for each in found.parents if os.path.lexists(each / ".git")), found.parent)
    if not stays_inside(found, top):
        raise UsageError(f"{found}: {LEADS_OUT}; name it with --config to use it, or give --no-config")
    return found


def _table_in_manifest(path: Path) -> object:
    tools = read_toml(path).get("tool")
    return tools.get(_TABLE) if isinstance(tools, dict) else None


def _configures_us(manifest: Path) -> bool:
    """A broken manifest is a finding about the server, unless our own table is in it."""
    try:
        readable = manifest.is_file() and stays_inside(manifest, manifest.parent)
        content = manifest.read_bytes() if readable and manifest.stat().st_size <= MAX_FILE_SIZE else b""
    except OSError:
        return False
    try:
        return _TABLE.encode() in content and _table_in_manifest(manifest) is not None
    except UsageError:
        return _TABLE_HEADING.search(content) is not None
