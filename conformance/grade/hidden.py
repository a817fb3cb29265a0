"""Finds what a server declares in files that a check skips, so that putting faults there gains nothing."""

import re
from pathlib import Path

from msgspec import Struct

from conformance import languages
from conformance.model.facts import Server
from conformance.source.tree import Tree
from conformance.source.walk import Skips

# Tests declare tools of their own, and copies of a server are their fixtures.
_TEST = re.compile(r"(?:^|/)(?:src/test/|(?:test_[^/]*|[^/]*_test|conftest)\.py$)")
_MOVES_SOURCES = re.compile(r"<sourceDirectory>|add-source|srcDir")
_BUILD_FILES = ("pom.xml", "build.gradle", "build.gradle.kts")


class Fuller(Struct, frozen=True):
    tree: Tree
    server: Server
    names: tuple[str, ...]  # the skipped files that declare something


def with_imported_code(tree: Tree, server: Server) -> Fuller | None:
    """The same server, owning the skipped modules that it imports."""
    if server.language != "python":
        return None
    imported = [file for file in tree.found_unlisted() if file.name.endswith(".py")]
    if not imported:
        return None
    wider = tree.holding([*tree.files.values(), *imported])
    same = [each for each in languages.read(wider).servers if each.location == server.location]
    return Fuller(wider, same[0], ()) if len(same) == 1 else None


def with_hidden_code(tree: Tree, server: Server, skips: Skips) -> Fuller | None:
    """The same server, read with the skipped sources, if it then serves more."""
    names = _skipped(tree, server, skips)
    if not names:
        return None
    fuller = _reread(tree, server, names)
    # Once more without the files that add nothing, whose own faults are not the server's.
    return fuller and (_reread(tree, server, list(fuller.names)) or fuller)


def _reread(tree: Tree, server: Server, names: list[str]) -> Fuller | None:
    wider = tree.holding([*tree.files.values(), *filter(None, map(tree.find, names))])
    for other in languages.read(wider).servers:
        same = other.location == server.location or (
            server.language == "java" and other.name == server.name and {*server.sources} < {*other.sources}
        )
        if same and len(_declaring(other)) > len(_declaring(server)):
            return Fuller(wider, other, tuple(sorted(set(names).intersection(_declaring(other)))))
    return None


def _declaring(server: Server) -> list[str]:
    return [each.location.path for each in (*server.tools, *server.resources, *server.prompts)]


def _skipped(tree: Tree, server: Server, skips: Skips) -> list[str]:
    suffix = ".java" if server.language == "java" else ".py"
    found = sorted(path.as_posix() for path in Path().rglob(f"*{suffix}"))
    names = [name for name in found if name not in tree.files and not _TEST.search(name)]
    if names and skips.exclude:
        from pathspec import GitIgnoreSpec

        names = list(map(str, GitIgnoreSpec.from_lines(skips.exclude).match_files(names, negate=True)))
    if suffix == ".java" and not any(_MOVES_SOURCES.search(file.text) for file in tree.ending(*_BUILD_FILES)):
        # The build compiles nothing else: what lies in target/ or .history/ is a stale copy.
        roots = {path.partition("src/main/")[0] + "src/main/" for path in server.sources}
        names = [name for name in names if name.startswith(tuple(roots))]
    return names
