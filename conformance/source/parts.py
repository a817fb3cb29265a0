"""Splits a folder of many unrelated Python projects, so that each is read alone and then forgotten."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator

from conformance.source.files import SourceFile
from conformance.source.tree import Tree
from conformance.source.walk import PROJECT_MANIFESTS

MANY = 20
_IMPORTED = re.compile(r"\b(?:from|import)[ \t]+(\w+)")
_LIBRARIES = sys.stdlib_module_names | {"mcp", "fastmcp"}


def parts(tree: Tree) -> Iterator[Tree]:
    """The tree itself, unless it is such a folder; then it is emptied, and only the parts hold its files."""
    folders: dict[str, list[SourceFile]] = defaultdict(list)
    for name, file in tree.files.items():
        folders[name.partition("/")[0]].append(file)
    if tree.focus or len(folders) < MANY or tree.ending(".java") or not _unrelated(tree, folders):
        yield tree
        return
    tree.files = {}
    for folder in list(folders):
        yield tree.holding(folders.pop(folder))


def _unrelated(tree: Tree, folders: dict[str, list[SourceFile]]) -> bool:
    """Each has a manifest, and none imports a name that only another one could give."""
    given: set[str] = set()
    wanted: set[str] = set()
    for folder, files in folders.items():
        if not any(f"{folder}/{manifest}" in tree.files for manifest in PROJECT_MANIFESTS):
            return False
        sources = [file for file in files if file.name.endswith(".py")]
        own = {step for file in sources for step in file.name.removesuffix(".py").split("/")}
        given |= own
        wanted |= {name for file in sources for name in _IMPORTED.findall(file.text)} - own
    return not (given & wanted) - _LIBRARIES
