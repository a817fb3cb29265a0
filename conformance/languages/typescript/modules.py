"""Finds the file that an import names, as Node, the compiler and the usual bundlers do."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from conformance.languages.typescript import PACKAGE, SDKS, SUFFIXES
from conformance.languages.typescript.documents import (
    document,
    folder_of,
    folders_above,
    is_package,
    joined,
    strings,
    table,
)
from conformance.languages.typescript.selection import DECLARATIONS, OUTPUT_FOLDERS, is_bundle
from conformance.source.files import SourceFile
from conformance.source.tree import Tree

_WRITTEN_FOR = {".js": (".ts", ".tsx", ".jsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_LOADED = (*SUFFIXES, ".json")
_MODULE_KINDS = ("esm", "cjs", "src")  # a build may put its output in such a folder
_MOST_CONFIGS = 20

_Options = dict[str, tuple[str, Any]]  # each compiler option, after the folder of the file that sets it


class Resolver:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._resolved: dict[tuple[str, str], SourceFile | str | None] = {}
        self._options: dict[str, _Options] = {}

    def resolve(self, importer: SourceFile, specifier: str) -> SourceFile | str | None:
        """A file of the tree, the name of a library, or None for a file of the project that is not there."""
        key = folder_of(importer.name), specifier
        if key not in self._resolved:
            found = self._resolve(*key)
            # Like a library, a bundle is there and is not read.
            self._resolved[key] = specifier if isinstance(found, SourceFile) and is_bundle(found) else found
        return self._resolved[key]

    def source_of(self, folder: str, path: str) -> SourceFile | None:
        """What a package's manifest names: the source that it is built from, or else the file itself."""
        name = joined(folder, path)
        sources = (self._file(it) for it in self._built_from(folder, name))
        return next((it for it in sources if it and it.name in self.tree.files), None) or self._file(name)

    def _resolve(self, folder: str, specifier: str) -> SourceFile | str | None:
        if specifier.partition("/")[0] in (".", ".."):
            name = joined(folder, specifier.partition("?")[0])
            if specifier.rpartition("/")[2] in ("", ".", ".."):
                return self._index(name)
            found = self._file(name)
            if (found and found.name in self.tree.files) or name.startswith(".."):
                return found
            own = self._package(folder)
            return self.source_of(own, posixpath.relpath(f"/{name}", f"/{own}"))
        if specifier.startswith(("node:", "npm:")):
            name = specifier.partition(":")[2]
            package, rest = split_package(name)
            return package[:1] + package[1:].partition("@")[0] + rest
        if found := self._first(self._aliases(folder, specifier)):
            return found
        if specifier.startswith("#"):
            own = self._package(folder)
            for target in _mapped(table(document(self.tree.find(own + PACKAGE)), "imports"), specifier):
                if not target.startswith((".", "#")):
                    return target
                if found := self.source_of(own, target):
                    return found
            return None
        if specifier.startswith(("/", "@/", "~/")):
            return None
        return self._in_workspace(specifier) or specifier

    def _package(self, folder: str) -> str:
        above = folders_above(folder + PACKAGE)
        return next((it for it in above if is_package(self.tree.find(it + PACKAGE))), "")

    def _first(self, names: Iterable[str]) -> SourceFile | None:
        return next(filter(None, map(self._file, names)), None)

    def _file(self, name: str) -> SourceFile | None:
        stem, suffix = posixpath.splitext(name)
        names = [stem + it for it in _WRITTEN_FOR.get(suffix, ())]
        names += [name] if suffix in _LOADED else []
        return self._existing([*names, *(name + it for it in _LOADED)]) or self._index(name)

    def _index(self, name: str) -> SourceFile | None:
        main = document(self._existing([joined(name, PACKAGE)])).get("main")
        stems = [joined(name, main).removesuffix(".js")] if isinstance(main, str) else []
        return self._existing([stem + it for stem in (*stems, joined(name, "index")) for it in _LOADED])

    def _existing(self, names: list[str]) -> SourceFile | None:
        """The listed files come first, which spares most looks at the disk."""
        if listed := next(filter(None, map(self.tree.files.get, names)), None):
            return listed
        own = (it for it in names if not it.startswith(("../", "/")) and "node_modules" not in it.split("/"))
        return next(filter(None, (self.tree.find(it) for it in own if not DECLARATIONS.search(it))), None)

    def _built_from(self, folder: str, name: str) -> Iterator[str]:
        options = self._compiler_options(folder)
        outputs = [*_paths(options, "outDir"), *(folder + it for it in (*OUTPUT_FOLDERS, "out", "bin"))]
        for output in (it for it in outputs if name.startswith(f"{it}/")):
            rest = DECLARATIONS.sub("", name.removeprefix(f"{output}/"))
            stem = posixpath.splitext(rest)[0] if rest.endswith(SUFFIXES) else rest
            kind, _, inner = stem.partition("/")
            for each in (stem, inner) if kind in _MODULE_KINDS and inner else (stem,):
                yield from (joined(it, each) for it in (*_paths(options, "rootDir"), f"{folder}src", folder))

    def _aliases(self, folder: str, specifier: str) -> Iterator[str]:
        options = self._compiler_options(folder)
        bases = _paths(options, "baseUrl")
        origin, paths = options.get("paths", ("", None))
        yield from (joined(bases[0] if bases else origin, it) for it in _mapped(table(paths), specifier))
        yield from (joined(it, specifier) for it in bases)

    def _compiler_options(self, folder: str) -> _Options:
        if folder not in self._options:
            config = self._existing([f"{folder}tsconfig.json", f"{folder}jsconfig.json"])
            if config:
                self._options[folder] = self._read_options(config, set())
            else:
                self._options[folder] = self._compiler_options(folder_of(folder[:-1])) if folder else {}
        return self._options[folder]

    def _read_options(self, config: SourceFile, seen: set[str]) -> _Options:
        """A file that only refers to others, as a solution does, gets their options too."""
        if config.name in seen or len(seen) > _MOST_CONFIGS:
            return {}
        seen.add(config.name)
        folder, values = folder_of(config.name), document(config)
        references = values.get("references") if values.get("files") == [] else None
        options: _Options = {}
        for path in (*reversed([*strings(references)]), *strings(values.get("extends"))):
            package, rest = split_package(path)
            name = joined(self._workspaces[package], f".{rest}") if package in self._workspaces else None
            name = name or joined(folder, path)
            if base := self._existing([name, f"{name}.json", joined(name, "tsconfig.json")]):
                options |= self._read_options(base, seen)
        return options | {key: (folder, value) for key, value in table(values, "compilerOptions").items()}

    @cached_property
    def _workspaces(self) -> dict[str, str]:
        """The folders of the tree's packages, by name. An SDK is modelled, even where its source is here."""
        return {
            name: folder_of(file.name)
            for file in reversed(self.tree.ending(PACKAGE))
            if isinstance(name := document(file).get("name"), str) and name not in (*SDKS, "zod")
        }

    def _in_workspace(self, specifier: str) -> SourceFile | None:
        package, rest = split_package(specifier)
        if (folder := self._workspaces.get(package)) is None:
            return None
        values = document(self.tree.find(folder + PACKAGE))
        exports = values.get("exports")
        by_path = table(exports) if any(it.startswith(".") for it in table(exports)) else {".": exports}
        targets = list(_mapped(by_path, f".{rest}"))
        if rest:
            targets += [f".{rest}", f"src{rest}"]
        else:
            targets += [*strings([values.get("main"), values.get("module")]), "index", "src/index"]
        return next(filter(None, (self.source_of(folder, it) for it in targets)), None)


def split_package(specifier: str) -> tuple[str, str]:
    """The package's name, and the path in it with its first slash."""
    package = "/".join(specifier.split("/")[: 1 + specifier.startswith("@")])
    return package, specifier.removeprefix(package)


def _paths(options: _Options, key: str) -> list[str]:
    folder, value = options.get(key, ("", None))
    return [joined(folder, value)] if isinstance(value, str) else []


def _mapped(patterns: Mapping[str, object], specifier: str) -> Iterator[str]:
    """The targets of the key that fits best. A key may hold one star."""
    if specifier in patterns:
        yield from strings(patterns[specifier])
        return
    for pattern in sorted(patterns, key=lambda it: -it.find("*")):
        start, star, end = pattern.partition("*")
        if star and specifier.startswith(start) and specifier[len(start) :].endswith(end):
            middle = specifier[len(start) :].removesuffix(end)
            yield from (it.replace("*", middle) for it in strings(patterns[pattern]))
            return
