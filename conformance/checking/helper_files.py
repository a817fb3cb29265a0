"""Finds the servers that use a source file which declares none."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from conformance import languages
from conformance.analysis.graph import everything
from conformance.model.facts import Reading, Server
from conformance.source import disk
from conformance.source.files import SourceFile
from conformance.source.tree import Tree
from conformance.source.walk import Skips


def with_its_servers(tree: Tree, reading: Reading, skips: Skips) -> tuple[Tree, Reading]:
    """Unchanged, unless the tree is about one such file. The focus stays on that file."""
    if reading.servers or reading.stray_problems or tree.root is None or tree.focus not in tree.files:
        return tree, reading
    for project in _projects_round(tree, tree.root, skips):
        name = (tree.root / tree.focus).relative_to(project.root or tree.root).as_posix()
        if helper := project.files.get(name):
            servers = languages.read(project).servers
            if users := tuple(each for each in servers if _uses(each, helper, project)):
                return project.focused(name), Reading(users)
    return tree, reading


def _projects_round(tree: Tree, root: Path, skips: Skips) -> Iterator[Tree]:
    """Nearest first, up to the top of the repository. Outside one, up to the first manifest."""
    yield tree.focused("")
    skips = languages.settled(root / tree.focus, skips)
    folders = (root, *root.parents)
    own = languages.leading([tree.focus])
    top = next((each for each in folders if disk.exists(each / ".git")), None)
    if top is None:
        top = next((each for each in folders if languages.has_manifest(each, own)), root)
    for folder in root.parents:
        if folder == top or (folder.is_relative_to(top) and languages.has_manifest(folder, own)):
            yield languages.open_tree(folder, skips).focused("")


def _uses(server: Server, helper: SourceFile, tree: Tree) -> bool:
    """Its code reaches the file, or names it through any chain of files, as it does for a constant."""
    language = languages.named(server.language)
    if not helper.name.endswith(language.suffixes):
        return False
    primitives = (*server.tools, *server.resources, *server.prompts)
    paths = {server.location.path, *(each.location.path for each in primitives)}
    paths.update(visit.function.location.path for visit in everything(server))
    sources = tree.ending(*language.suffixes)
    own = set(server.sources)
    by_name: dict[str, list[SourceFile]] = defaultdict(list)
    for file in sources:
        by_name[_known_as(file)].append(file)
    pending = [file for file in sources if file.path in paths]
    while pending and helper.path not in paths:
        for word in by_name.keys() & language.names(pending.pop()):
            named = by_name.pop(word)
            # A file of the server's own project hides its namesakes in other projects.
            named = [file for file in named if file.path in own] or named
            paths.update(file.path for file in named)
            pending += named
    return helper.path in paths


def _known_as(file: SourceFile) -> str:
    """The file that makes a folder a package goes by the folder's name."""
    path = PurePosixPath(file.name)
    return path.parent.name if path.stem.startswith("__") else path.stem
