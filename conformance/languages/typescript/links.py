"""How a package names others: by their names, or by paths that lead out of its folder."""

import re

from conformance.languages.record import Links
from conformance.languages.typescript import PACKAGE, SDKS, SUFFIXES
from conformance.languages.typescript.documents import document, folder_of, is_package, joined
from conformance.languages.typescript.modules import split_package
from conformance.source.files import SourceFile
from conformance.source.tree import Tree

_SPECIFIER = re.compile(r"""(?:from|import|require)[\s(]*["'`]([^"'`\s]+)""")
_UPWARDS = re.compile(r"""["'`]((?:\./)?\.\.(?:/[^"'`\s*]*)?)["'`*]""")
_STRING = re.compile(r'"([^"*]*)[^"]*"')
_CONFIG = re.compile(r"(?:^|/)[tj]sconfig[^/]*\.json$")


def package_folders(tree: Tree) -> list[str]:
    return [folder_of(file.name) for file in _manifests(tree.ending(PACKAGE)) if is_package(file)]


def links(folder: str, files: list[SourceFile]) -> Links:
    sources = [file for file in files if file.name.endswith(SUFFIXES)]
    manifests = [file for file in _manifests(files) if file.name.startswith(folder)]
    configs = [file for file in files if _CONFIG.search(file.name)]
    names = {name for file in manifests if isinstance(name := document(file).get("name"), str)}
    specifiers = {it for file in sources for it in _SPECIFIER.findall(file.text)}
    specifiers.update(it for file in (*manifests, *configs) for it in _STRING.findall(file.text))
    paths = {(file, it) for file in (*sources, *manifests, *configs) for it in _UPWARDS.findall(file.text)}
    # An alias is written from the folder of its configuration, which may lie above the packages.
    with_aliases = (file for file in configs if '"paths"' in file.text or '"baseUrl"' in file.text)
    paths.update((file, it) for file in with_aliases for it in _STRING.findall(file.text))
    return Links(
        gives=names - {*SDKS, "zod"},
        uses={split_package(it)[0] for it in specifiers} if sources else set(),
        paths={joined(folder_of(file.name), it) for file, it in paths} if sources else set(),
    )


def _manifests(files: list[SourceFile]) -> list[SourceFile]:
    return [file for file in files if file.name.rpartition("/")[2] == PACKAGE]
