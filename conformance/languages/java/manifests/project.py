"""What a module's build and its `application.*` files say, where that decides what is served."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, pairwise

from msgspec import Struct
from msgspec.structs import replace

from conformance.languages.java.frameworks.framework import Framework
from conformance.languages.java.manifests.modules import Build, Module
from conformance.model.facts import Name, Unknown
from conformance.model.spans import Span
from conformance.source.files import SourceFile
from conformance.source.tree import Tree

_SETTINGS = re.compile(r"application(-[\w-]+)?\.(properties|ya?ml)")
_PROPERTY = re.compile(r"(%[\w,-]+\.)?([\w.-]+)\s*[=:]\s*(.*)")
_ON_PROFILE = ("spring.config.activate.on-profile", "spring.profiles")
_YAML_ENTRY = re.compile(r"( *)\"?(%?[\w.-]+)\"?\s*:(.*)")


class _Entry(Struct, frozen=True):
    key: str
    value: str
    profile: str  # the one that it needs, if any
    inline: bool  # the profile is written before the key, as Quarkus does
    file: SourceFile
    offsets: tuple[int, int]


class ModuleProject:
    def __init__(self, tree: Tree, build: Build, module: Module) -> None:
        self._tree = tree
        self._build = build
        self._module = module

    def declares(self, framework: Framework) -> bool | None:
        framework = replace(framework, artifacts=framework.server_artifacts or framework.artifacts)
        requirement = self._build.requirement(self._module, framework)
        if isinstance(requirement.declared, Unknown):
            return None
        return bool(requirement.declared) or (None if requirement.manifest is None else False)

    def configures(self, prefix: str) -> bool:
        return any(each.key.startswith(prefix) for each in self._entries)

    def sets(self, key: str) -> bool:
        return _relaxed(key) in self._by_key

    def values_under(self, prefix: str) -> list[str]:
        return [each.value.lower() for each in self._entries if each.key.startswith(prefix) and each.value]

    def resources(self, pattern: re.Pattern[str]) -> list[SourceFile]:
        folder = posixpath.join(self._module.folder, "src/main/resources")
        root = self._tree.root
        on_disk = [f"{folder}/{each.name}" for each in (root / folder).glob("*")] if root else []
        return [
            file
            for name in sorted({*on_disk, *self._tree.files})
            if posixpath.dirname(name) == folder and pattern.fullmatch(posixpath.basename(name))
            if (file := self._tree.find(name))
        ]

    def build_mentions(self, text: str) -> bool:
        return self._module.manifest is not None and text in self._module.manifest.text

    def setting(self, key: str, default: str) -> Name:
        entries = [(each.value.lower(), each.profile) for each in self._entries if each.key == key]
        values = {value for value, _ in entries}
        if all(profiled for _, profiled in entries):
            values.add(default)
        value = values.pop()
        return Unknown(key) if values or "${" in value else value

    def text(self, key: str) -> str | None:
        entry = self._in_production(key)
        return entry.value if entry else None

    def place(self, key: str) -> Span | None:
        entry = self._in_production(key)
        return entry.file.span(*entry.offsets) if entry else None

    def _in_production(self, key: str) -> _Entry | None:
        entries = self._by_key.get(_relaxed(key), [])
        chosen = [each for each in entries if each.profile == "prod" and each.inline] or [
            each for each in entries if not each.profile
        ]
        return chosen[0] if len({each.value for each in chosen}) == 1 else None

    @cached_property
    def _by_key(self) -> dict[str, list[_Entry]]:
        found: dict[str, list[_Entry]] = {}
        for entry in self._entries:
            found.setdefault(_relaxed(entry.key), []).append(entry)
        return found

    @cached_property
    def _entries(self) -> list[_Entry]:
        return [entry for file in self.resources(_SETTINGS) for entry in _entries_of(file)]


def _entries_of(file: SourceFile) -> Iterator[_Entry]:
    lines = file.text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    breaks = [rank for rank, line in enumerate(lines) if line.rstrip() in ("---", "#---")]
    for first, end in pairwise([0, *breaks, len(lines)]):
        part = lines[first:end]
        written = enumerate(part) if file.name.endswith(".properties") else _flattened(part)
        entries = [(first + rank, it) for rank, line in written if (it := _PROPERTY.fullmatch(line.strip()))]
        profile = next(
            (entry[3] or "?" for _, entry in entries if entry[2] in _ON_PROFILE),
            posixpath.basename(file.name).partition(".")[0].partition("-")[2],
        )
        for rank, entry in entries:
            inline, offsets = (entry[1] or "").strip("%."), (starts[rank], starts[rank + 1] - 1)
            yield _Entry(entry[2], entry[3], inline or profile, bool(inline), file, offsets)


def _relaxed(key: str) -> str:
    return re.sub(r"[-_.]", "", key.lower())


def _flattened(lines: list[str]) -> Iterator[tuple[int, str]]:
    """The plain scalars of a YAML file's block mappings, as properties, each with its line."""
    path: list[tuple[int, str]] = []
    for rank, line in enumerate(lines):
        if entry := _YAML_ENTRY.fullmatch(line):
            depth = len(entry[1])
            path = [*(each for each in path if each[0] < depth), (depth, entry[2])]
            value = entry[3].partition(" #")[0].strip(" \t\"'")
            following = next((each for each in lines[rank + 1 :] if each.strip()[:1] not in ("", "#")), "")
            if value or len(following) - len(following.lstrip()) <= depth:  # else a mapping opens here
                yield rank, f"{'.'.join(key for _, key in path)}={value}"
