"""Imports that neither the project, the standard library nor the dependencies can satisfy."""

import re
import sys
from functools import cached_property

from conformance.languages.python.interpreter.layout import Layout, folder_of
from conformance.languages.python.manifests import Manifest
from conformance.languages.python.startup.bindings import similar
from conformance.languages.python.startup.releases import SDKS, table
from conformance.languages.python.syntax.spelling import spelling
from conformance.model.facts import Failure
from conformance.model.regexes import regex
from conformance.model.spans import Span
from conformance.source import disk
from conformance.source.files import SourceFile

# What another Python or another platform brings, where the tables were not written.
_ELSEWHERE = regex(
    r"_\w*|annotationlib|compression|profiling|imp|distutils|asyncore|asynchat|smtpd|pip|setuptools|wheel"
    r"|pkg_resources|colorama|exceptiongroup|tomli|backports|async_timeout|(?:py)?win\w*|pythoncom|test"
)
_WRITTEN_BY_A_BUILD = regex(r"_\w*|\w*(?:version|_pb2|generated|build)\w*")
_CHANGES_IMPORTS = frozenset(["meta_path", "path_hooks", "addsitedir", "extend_path"])
_EXTRAS = regex(r"(?<!mcp)(?<=\w)\[[\w, -]+\]|fastmcp\[|mcp\[(?!cli\])|extras\s*=")
_MAY_INSTALL = regex(r"(?i)(?:^|/)(?:[^/]*\.(?:toml|txt|cfg|in|lock|ya?ml)|Pipfile|setup\.py)$")


class Modules:
    def __init__(self, layout: Layout, manifest: Manifest) -> None:
        self.layout, self.tree, self.manifest = layout, layout.tree, manifest

    def failure(self, dotted: str, level: int, importer: SourceFile, place: Span) -> Failure | None:
        """For a module that the layout does not find."""
        failure = self._failure(dotted, level, importer, place)
        return None if failure is None or self._changes_imports else failure

    def _failure(self, dotted: str, level: int, importer: SourceFile, place: Span) -> Failure | None:
        parts = dotted.split(".")
        if not level and (parts[0] in sys.stdlib_module_names or parts[0] in SDKS):
            return None
        known, parent = len(parts) - 1, None
        while known >= (not level) and not (
            parent := self.layout.resolve(".".join(parts[:known]), importer.name, level)
        ):
            known -= 1
        if parent is None:
            if not self._nothing_supplies(parts[0]):
                return None
            near = {
                *sys.stdlib_module_names,
                *(self._supplied or ()),
                *self._names_in(folder_of(importer.name)),
            }
            return Failure(
                cause="unsupplied-module", name=parts[0], similar=similar(parts[0], near), location=place
            )
        if parent.folder is None or self.may_hold(parent.folder, parts[known]):
            return None
        meant = similar(parts[known], self._names_in(parent.folder))
        # The name of the project's folder may also be that of a library, which is then what is meant.
        is_own = level or meant or (parent.file and importer.name.startswith(parent.folder))
        if (level > importer.name.count("/") + 1) or not (
            is_own or self._nothing_supplies(parts[0], is_own=True)
        ):
            return None
        if not level and any(parts[0] in it.name.replace("-", "_") for it in self.manifest.dependencies):
            return None
        return Failure(cause="missing-module", name=parts[known], similar=meant, location=place)

    def _names_in(self, folder: str) -> list[str]:
        return [it.removesuffix(".py").rstrip("/") for it in self.layout.names_in(folder)]

    def may_hold(self, folder: str, name: str) -> bool:
        """Whether a module may be there that is no Python source: compiled, or written by a build."""
        try:
            entries = disk.names_in(self.tree.root / folder) if self.tree.root else []
        except OSError:
            return True
        entries += self._names_in(folder)
        is_native = any(self.tree.find(it) for it in ("Cargo.toml", "CMakeLists.txt", "meson.build"))
        return (
            is_native
            or bool(_WRITTEN_BY_A_BUILD.fullmatch(name))
            or any(it.partition(".")[0] == name for it in entries)
        )

    @cached_property
    def _changes_imports(self) -> bool:
        return any(
            _CHANGES_IMPORTS & (names := spelling(it).names)
            or {"sys", "modules"} <= names
            or "__path__ =" in it.text
            for it in self.tree.ending(".py")
        )

    @cached_property
    def _supplied(self) -> set[str] | None:
        """None unless it is known what every dependency brings."""
        declared = {it.name for it in self.manifest.dependencies}
        known = [table("supplies")[it] for it in declared if it in table("supplies")]
        brought = {name for it in known for name in it["distributions"].split()}
        if not (self.manifest.complete and declared & {"mcp", "fastmcp"} and declared <= brought):
            return None
        for it in self.manifest.dependencies:
            line = self.tree.at(it.location.path).line(it.location.line)
            if _EXTRAS.search(line) or "@" in it.version:
                return None
        return {name for it in known for name in it["modules"].split()}

    def _nothing_supplies(self, name: str, *, is_own: bool = False) -> bool:
        if self._supplied is None or name in self._supplied or _ELSEWHERE.fullmatch(name):
            return False
        if is_own:
            return True
        # It may be a file elsewhere in the project, a development dependency, or installed by other means.
        word = re.compile(rf"(?i)\b{name.replace('_', '[-_]')}\b")
        notes = [it for key, it in self.tree.files.items() if _MAY_INSTALL.search(key)]
        notes += filter(None, map(self.tree.find, ("Dockerfile", "Containerfile", ".gitmodules")))
        sources = self.tree.ending(".py")
        return not (
            any(word.search(it.text) for it in notes)
            or any(name in key.removesuffix(".py").split("/") for key in self.tree.files)
            or (self.tree.root and name == self.tree.root.name)
            or any("sys.path" in it.text or "pip" in spelling(it).texts for it in sources)
            or self.may_hold("", name)
        )
