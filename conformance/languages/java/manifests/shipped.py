"""The files on a module's classpath."""

import posixpath
import re

from conformance.languages.java.manifests.modules import Build, Module
from conformance.languages.java.manifests.steps import BuildSteps
from conformance.languages.shipping import ProjectFiles
from conformance.source.tree import Tree

# Libraries keep their own resources under META-INF, or under a package's name.
_OWN_DATA = re.compile(
    r"(?!(?:META-INF|org|com|io|net|jakarta|javax?)/)[^:*]+\.(?:json|csv|tsv|txt|md|ya?ml)"
)
_MOVES_RESOURCES = re.compile(r"<resources>|resources-plugin|[pP]rocessResources|sourceSets|<transformer")


class JavaFiles(ProjectFiles):
    def __init__(self, tree: Tree, build: Build, module: Module, steps: BuildSteps) -> None:
        settings = tree.ending(".properties", ".yaml", ".yml")
        super().__init__(tree, [*module.files, *settings])
        self._build, self._module, self._steps = build, module, steps

    def resources(self, name: str, *, in_package: bool) -> tuple[str, ...]:
        inside, main = name.lstrip("/"), posixpath.join(self._module.folder, "src/main")
        if not _OWN_DATA.fullmatch(inside) or ".." in inside or not self._is_plain():
            return ()
        packages = {""}
        if in_package and inside == name:
            packages = {
                match[1].replace(".", "/")
                if (match := re.search(r"\bpackage\s+([\w.]+)\s*;", it.text))
                else ""
                for it in self._module.files
            }
        return tuple(
            posixpath.normpath(posixpath.join(main, "resources", it, inside)) for it in sorted(packages)
        )

    def _is_plain(self) -> bool:
        """The classpath holds the module's resources as they are, and no other module's."""
        manifest = self._module.manifest
        if len(self._build.modules) > 1 or not manifest or not self._steps.is_closed:
            return False
        builds = self._tree.ending("pom.xml", ".gradle", ".gradle.kts")
        return not any(_MOVES_RESOURCES.search(it.text) for it in builds)

    def package(self, name: str) -> str | None:
        return None

    def text(self, name: str) -> str | None:
        return self._text(name)

    def lacks(self, name: str) -> bool:
        return self._is_absent(name)

    def may_add(self, key: str) -> bool:
        return True
