"""What a module's build and its `application.*` files say, where that decides what is served."""

import posixpath
import re
from functools import cached_property

from msgspec.structs import replace

from conformance.languages.java.frameworks.framework import Framework
from conformance.languages.java.manifests.modules import Build, Module
from conformance.languages.java.manifests.settings_files import FILTERED, Entry, entries_of
from conformance.languages.java.manifests.steps import BuildSteps
from conformance.model.facts import Name, Unknown
from conformance.model.spans import Span
from conformance.source import disk
from conformance.source.files import SourceFile
from conformance.source.tree import Tree

_SETTINGS = re.compile(r"application(-[\w-]+)?\.(properties|ya?ml)")


class ModuleProject:
    def __init__(self, tree: Tree, build: Build, module: Module) -> None:
        self._tree = tree
        self._build = build
        self._module = module
        self.steps = BuildSteps(tree, build, module)

    def version(self, framework: Framework) -> str:
        declared = self._build.requirement(self._module, framework).declared
        versions = set() if isinstance(declared, Unknown) else {each.version for each in declared}
        return versions.pop() if len(versions) == 1 else ""

    def declares(self, framework: Framework) -> bool | None:
        framework = replace(framework, artifacts=framework.server_artifacts or framework.artifacts)
        requirement = self._build.requirement(self._module, framework)
        if isinstance(requirement.declared, Unknown):
            return None
        return bool(requirement.declared) or (None if requirement.manifest is None else False)

    def configures(self, prefix: str) -> bool:
        return any(each.key.startswith(prefix) for each in self._entries) or self._may_hide(prefix)

    def sets(self, key: str) -> bool:
        return _relaxed(key) in self._by_key or self._may_hide(key)

    def values_under(self, prefix: str) -> list[str]:
        known = [each.value.lower() for each in self._entries if each.key.startswith(prefix) and each.value]
        return [*known, "?"] if self._may_hide(prefix) else known

    def resources(self, pattern: re.Pattern[str]) -> list[SourceFile]:
        folder = posixpath.join(self._module.folder, "src/main/resources")
        root = self._tree.root
        on_disk = [f"{folder}/{each}" for each in disk.glob(root / folder, "*")] if root else []
        return [
            file
            for name in sorted({*on_disk, *self._tree.files})
            if posixpath.dirname(name) == folder and pattern.fullmatch(posixpath.basename(name))
            if (file := self._tree.find(name))
        ]

    def resource(self, path: str) -> SourceFile | None:
        inside = posixpath.normpath(f"/{path}").lstrip("/")
        return self._tree.find(posixpath.join(self._module.folder, "src/main/resources", inside))

    @property
    def name(self) -> str:
        return self._build.name(self._module)

    def build_mentions(self, text: str) -> bool:
        return self._module.manifest is not None and text in self._module.manifest.text

    def setting(self, key: str, default: str) -> Name:
        entries = [(each.value.lower(), each.profile) for each in self._entries if each.key == key]
        values = {value for value, _ in entries}
        if all(profiled for _, profiled in entries):
            values.add(default)
        value = values.pop()
        is_open = values or "${" in value or FILTERED.search(value) or self._may_hide(key)
        return Unknown(key) if is_open else value

    def text(self, key: str) -> str | None:
        entry = self._in_production(key)
        return entry.value if entry else None

    def place(self, key: str) -> Span | None:
        entry = self._in_production(key)
        return entry.location if entry else None

    def _in_production(self, key: str) -> Entry | None:
        entries = self._by_key.get(_relaxed(key), [])
        chosen = [each for each in entries if each.profile == "prod" and each.inline] or [
            each for each in entries if not each.profile
        ]
        if len({each.value for each in chosen}) != 1 or FILTERED.search(chosen[0].value):
            return None
        return None if self._may_hide(key) else chosen[0]

    def _may_hide(self, key: str) -> bool:
        """Whether a file that cannot be read spells each step of the key."""
        return any(all(_relaxed(step) in text for step in key.split(".")) for text in self._unreadable)

    @cached_property
    def _unreadable(self) -> list[str]:
        return [_relaxed(file.text) for file in self.resources(_SETTINGS) if file.derived(entries_of) is None]

    @cached_property
    def _by_key(self) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        for entry in self._entries:
            found.setdefault(_relaxed(entry.key), []).append(entry)
        return found

    @cached_property
    def _entries(self) -> list[Entry]:
        return [entry for file in self.resources(_SETTINGS) for entry in file.derived(entries_of) or ()]


def _relaxed(key: str) -> str:
    return re.sub(r"[-_.]", "", key.lower())
