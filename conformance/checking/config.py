"""The configuration file: its keys, and where it is found."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, field

from conformance.checking.kinds.base import Requirements
from conformance.checking.rules import Score, Weight
from conformance.checking.wording import Lang
from conformance.languages import LanguageName
from conformance.model.errors import UsageError
from conformance.model.regexes import regex
from conformance.model.results import Severity
from conformance.source.files import MAX_FILE_SIZE
from conformance.source.records import Record, convert, read_toml, without_version
from conformance.source.walk import LEADS_OUT, MAX_FILES, stays_inside

FILE_NAME = "mcp-conformance.toml"
MANIFEST = "pyproject.toml"
_TABLE = "mcp-conformance"
# Lists to which an extending file adds. It replaces any other.
_ADDED = ("extend-select", "ignore", "rule-folders", "operator-folders", "ignore-operators", "extend-options")
_TABLE_HEADING = regex(rb"""^[ \t]*\[+[ \t]*tool\.["']?mcp-conformance""", re.MULTILINE)


class RuleChange(Record, frozen=True):
    """How a project changes one rule."""

    severity: Severity | None = None
    weight: Weight | None = None
    cap: Score | None = None
    case_caps: dict[str, Score] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    extend_options: dict[str, Any] = field(default_factory=dict)


class Config(Record, frozen=True):
    """The configuration of mcp-conformance. Paths and patterns are relative to the folder of the file."""

    extend: str | None = None
    nested: bool = False
    profile: str = "default"
    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    per_path_ignores: dict[str, tuple[str, ...]] = field(default_factory=dict)
    languages: tuple[LanguageName, ...] = ()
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
    chain: tuple["ConfigFile", ...] = ()  # with `extend`: each file as it is written, this one last
    keys: frozenset[str] = frozenset()  # those that are set, here or in an extended file

    @property
    def layers(self) -> tuple["ConfigFile", ...]:
        """Patterns are to be taken from these, since each file's start from its own folder."""
        return self.chain or (self,)

    def beside(self, name: str) -> Path:
        return self.path.parent / name

    def error(self, key: str, message: str) -> UsageError:
        return UsageError(f"{self.path}: {message} (in {key})")


def load_config(given: str | Path) -> ConfigFile:
    path = Path(given)
    chain: list[ConfigFile] = []
    merged: dict[str, Any] = {}
    for file, table in _chain(path):
        chain.append(file)
        again = {*(file.values.select or ()), *file.values.extend_select}
        if "ignore" in merged:
            merged["ignore"] = [rule for rule in merged["ignore"] if rule not in again]
        if file.values.select is not None:
            merged.pop("extend-select", None)
        merged = _merged(merged, table if file.path == path else _with_full_paths(table, file))
    return ConfigFile(convert(merged, Config, str(path)), path, tuple(chain), frozenset(merged))


def _chain(path: Path) -> list[tuple[ConfigFile, dict[str, Any]]]:
    """The file and those that it extends, the farthest first."""
    chain: list[tuple[ConfigFile, dict[str, Any]]] = []
    while True:
        table = _own_table(path)
        file = ConfigFile(convert(table, Config, str(path)), path)
        chain.append((file, table))
        if file.values.extend is None:
            return chain[::-1]
        path = file.beside(file.values.extend)
        if not os.path.isfile(path):  # noqa: PTH113  (never raises)
            raise file.error("extend", f"no such file: {path}")
        if any(path.samefile(each.path) for each, _ in chain):
            way = " -> ".join([*(str(each.path) for each, _ in chain), str(path)])
            raise file.error("extend", f"the files extend each other in a cycle: {way}")


def _with_full_paths(table: dict[str, Any], file: ConfigFile) -> dict[str, Any]:
    folder = file.path.parent.absolute()
    paths: dict[str, Any] = {
        key: [str(folder / name) for name in table[key]]
        for key in ("rule-folders", "operator-folders")
        if key in table
    }
    if file.values.baseline:
        paths["baseline"] = str(folder / file.values.baseline)
    return table | paths


def _merged(under: dict[str, Any], over: dict[str, Any], adding: bool = False) -> dict[str, Any]:
    merged = under | over
    for key in under.keys() & over.keys():
        old, new, adds = under[key], over[key], adding or key in _ADDED
        if isinstance(old, dict) and isinstance(new, dict):
            merged[key] = _merged(old, new, adds)
        elif adds and isinstance(old, list) and isinstance(new, list):
            merged[key] = [*old, *(each for each in new if each not in old)]
    return merged


def _own_table(path: Path) -> dict[str, Any]:
    table = _table_in_manifest(path) if path.name == MANIFEST else read_toml(path)
    if table is None:
        raise UsageError(f"{path}: there is no table [tool.{_TABLE}]")
    if not isinstance(table, dict):
        raise UsageError(f"{path}: tool.{_TABLE} must be a table")
    return without_version(table, path)


def find_config(start: str | Path) -> Path | None:
    """The nearest one at or above a path, within its Git repository."""
    path = Path(os.path.abspath(start))  # noqa: PTH100  (a linked path keeps its own parents)
    for folder in (path, *path.parents):
        if found := config_in(folder):
            return _unless_it_leads_out(found)
        if os.path.lexists(folder / ".git"):
            break
    return None


def config_in(folder: Path) -> Path | None:
    if os.path.lexists(folder / FILE_NAME):
        return folder / FILE_NAME
    return folder / MANIFEST if _configures_us(folder / MANIFEST) else None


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
