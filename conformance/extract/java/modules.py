"""Groups Java files into build modules, and says what each module's build declares."""

import posixpath

from msgspec import Struct

from conformance.extract.java.framework import Framework
from conformance.model.facts import Dependency, Problem, Requirement, Unknown
from conformance.model.spans import Span
from conformance.source.files import SourceFile
from conformance.source.maven import Reactor
from conformance.source.tree import Tree

_MANIFESTS = ("pom.xml", "build.gradle", "build.gradle.kts")


class Module(Struct, eq=False):
    folder: str
    manifest: SourceFile | None
    files: list[SourceFile] = []


class Build:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._reactor = Reactor(tree)
        self.modules: dict[str, Module] = {}
        for file in sorted(tree.ending(".java"), key=lambda file: file.name):
            folder = self._folder_of(file.name)
            self.modules.setdefault(folder, Module(folder, self._manifest(folder))).files.append(file)

    def _manifest(self, folder: str) -> SourceFile | None:
        names = (posixpath.join(folder, name) for name in _MANIFESTS)
        return next((self._tree.files[name] for name in names if name in self._tree.files), None)

    def _folder_of(self, name: str) -> str:
        above_sources, found, _ = f"/{name}".partition("/src/main/java/")
        if found:
            return above_sources.lstrip("/")
        folder = posixpath.dirname(name)
        while folder and not self._manifest(folder):
            folder = posixpath.dirname(folder)
        return folder

    def name(self, module: Module) -> str:
        pom = self._reactor.poms.get(module.folder)
        if pom and pom.artifact and "${" not in pom.artifact:
            return pom.artifact
        return (
            posixpath.basename(module.folder) or (self._tree.root.name if self._tree.root else "") or "server"
        )

    def visible_files(self, module: Module) -> list[SourceFile]:
        """Its own, then those of the modules that it may use."""
        pom = self._reactor.poms.get(module.folder)
        if pom and not pom.problem:
            folders = [posixpath.dirname(each.file.name) for each in self._reactor.modules_used(pom)]
        else:
            folders = list(dict.fromkeys([module.folder, *self.modules]))
        return [file for folder in folders if folder in self.modules for file in self.modules[folder].files]

    def problems(self, module: Module) -> list[Problem]:
        pom = self._reactor.poms.get(module.folder)
        return [each.problem for each in self._reactor.lineage(pom) if each.problem] if pom else []

    def requirement(self, module: Module, framework: Framework) -> Requirement:
        declared: tuple[Dependency, ...] | Unknown = ()
        if pom := self._reactor.poms.get(module.folder):
            declared = self._reactor.declared(pom, framework.artifacts)
        elif module.manifest:
            declared = Unknown(posixpath.basename(module.manifest.name))
        elif any(line.startswith("//DEPS") for file in module.files for line in file.lines):
            declared = Unknown("//DEPS")
        manifest = Span(module.manifest.path) if module.manifest else None
        return Requirement(expected=framework.expected, manifest=manifest, declared=declared)
