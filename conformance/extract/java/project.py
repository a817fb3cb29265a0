"""What a module's build and its `application.*` files say, where that decides what is served."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from conformance.extract.java.framework import Framework
from conformance.extract.java.modules import Build, Module
from conformance.model.facts import Name, Unknown
from conformance.source.files import SourceFile
from conformance.source.tree import Tree

_SETTINGS = re.compile(r"application(-[\w-]+)?\.(properties|ya?ml)")
_PROPERTY = re.compile(r"(%[\w,-]+\.)?([\w.-]+)\s*[=:]\s*(.*)")
_YAML_ENTRY = re.compile(r"( *)\"?(%?[\w.-]+)\"?\s*:(.*)")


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
        return any(key.startswith(prefix) for key, _, _ in self._entries)

    def sets(self, key: str) -> bool:
        return any(_relaxed(name) == _relaxed(key) for name, _, _ in self._entries)

    def values_under(self, prefix: str) -> list[str]:
        return [value.lower() for key, value, _ in self._entries if key.startswith(prefix) and value]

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
        entries = [(value.lower(), profiled) for name, value, profiled in self._entries if name == key]
        values = {value for value, _ in entries}
        if all(profiled for _, profiled in entries):
            values.add(default)
        value = values.pop()
        return Unknown(key) if values or "${" in value else value

    @cached_property
    def _entries(self) -> list[tuple[str, str, bool]]:
        """Each key and value, and whether it holds only under a profile."""
        found = []
        for file in self.resources(_SETTINGS):
            lines, profiled = file.text.splitlines(), "-" in posixpath.basename(file.name)
            for line in lines if file.name.endswith(".properties") else _flattened(lines):
                if entry := _PROPERTY.fullmatch(line.strip()):
                    found.append((entry[2], entry[3], profiled or bool(entry[1])))
        return found


def _relaxed(key: str) -> str:
    return re.sub(r"[-_.]", "", key.lower())


def _flattened(lines: list[str]) -> Iterator[str]:
    """The plain scalars of a YAML file's block mappings, as properties."""
    path: list[tuple[int, str]] = []
    for rank, line in enumerate(lines):
        if entry := _YAML_ENTRY.fullmatch(line):
            depth = len(entry[1])
            path = [*(each for each in path if each[0] < depth), (depth, entry[2])]
            value = entry[3].partition(" #")[0].strip(" \t\"'")
            following = next((each for each in lines[rank + 1 :] if each.strip()[:1] not in ("", "#")), "")
            if value or len(following) - len(following.lstrip()) <= depth:  # else a mapping opens here
                yield f"{'.'.join(key for _, key in path)}={value}"
