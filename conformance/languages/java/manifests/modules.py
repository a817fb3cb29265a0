"""Groups Java files into build modules, and says what each module's build declares."""

import posixpath
import re

from msgspec import Struct

from conformance.languages.java.frameworks.framework import Framework
from conformance.languages.java.manifests import jbang
from conformance.languages.java.manifests.gradle import SCRIPTS, Gradle
from conformance.languages.java.manifests.maven import Reactor
from conformance.model.facts import Dependency, Problem, Requirement, Unknown
from conformance.model.spans import Span
from conformance.source.files import SourceFile
from conformance.source.tree import Tree

_MANIFESTS = ("pom.xml", *SCRIPTS)
# Clients depend on the SDK's artifacts too: they provide a server only to code that names one of these.
_SERVER_SIDE = {"java-sdk": ("io.modelcontextprotocol.server",)}


class Module(Struct, eq=False):
    folder: str
    manifest: SourceFile | None
    files: list[SourceFile] = []
    script: SourceFile | None = None  # with JBang, the file that is run


class Build:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.reactor = Reactor(tree)
        self.gradle = Gradle(tree)
        self.modules: dict[str, Module] = {}
        self._requirements: dict[tuple[Module, str, re.Pattern[str]], Requirement] = {}
        for file in sorted(tree.ending(".java"), key=lambda file: file.name):
            folder = self._folder_of(file.name)
            self.modules.setdefault(folder, Module(folder, self._manifest(folder))).files.append(file)
        for module in list(self.modules.values()):
            if module.manifest is None:
                self._split_scripts(module)

    def _split_scripts(self, module: Module) -> None:
        """Each JBang script that no other brings in is a module of its own."""
        scripts = {file: jbang.sources(self._tree, file) for file in module.files if jbang.is_script(file)}
        taken: set[SourceFile] = set()
        for script, files in sorted(scripts.items(), key=lambda pair: -len(pair[1])):
            asked = any(self._tree.in_focus(file.name) for file in files)
            if script not in taken and asked:
                self.modules[script.name] = Module(posixpath.dirname(script.name), script, files, script)
            taken.update(files)
        module.files = [file for file in module.files if file not in taken]
        if not module.files:
            del self.modules[module.folder]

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
        if module.script:
            return posixpath.basename(module.script.name).removesuffix(".java")
        pom = self.reactor.poms.get(module.folder)
        if pom and pom.artifact and "${" not in pom.artifact:
            return pom.artifact
        return (
            self.gradle.name(module.folder)
            or posixpath.basename(module.folder)
            or (self._tree.root.name if self._tree.root else "")
            or "server"
        )

    def visible_files(self, module: Module) -> list[SourceFile]:
        """Its own, then those of the modules that it may use."""
        if module.script:
            return module.files
        pom = self.reactor.poms.get(module.folder)
        if pom and not pom.problem:
            folders = [posixpath.dirname(each.file.name) for each in self.reactor.modules_used(pom)]
        else:
            folders = list(dict.fromkeys([module.folder, *self.modules]))
        return [file for folder in folders if folder in self.modules for file in self.modules[folder].files]

    def problems(self, module: Module) -> list[Problem]:
        pom = self.reactor.poms.get(module.folder)
        return [each.problem for each in self.reactor.lineage(pom) if each.problem] if pom else []

    def requirement(self, module: Module, framework: Framework) -> Requirement:
        key = module, framework.name, framework.artifacts
        if key not in self._requirements:
            self._requirements[key] = self._requirement(module, framework)
        return self._requirements[key]

    def _requirement(self, module: Module, framework: Framework) -> Requirement:
        declared: tuple[Dependency, ...] | Unknown = ()
        file = module.manifest or self.gradle.script(module.folder)
        if module.script:
            declared = jbang.declared(self._tree, module.script, framework.artifacts)
        elif pom := self.reactor.poms.get(module.folder):
            declared = self.reactor.declared(pom, framework.artifacts)
        elif file:
            declared = (
                Unknown(file.path)
                if file.problem
                else self.gradle.declared(module.folder, framework.artifacts)
            )
        marks = _SERVER_SIDE.get(framework.name)
        if marks and not any(mark in each.text for each in module.files for mark in marks):
            declared = ()
        manifest = Span(file.path) if file else None
        return Requirement(expected=framework.expected, manifest=manifest, declared=declared)
