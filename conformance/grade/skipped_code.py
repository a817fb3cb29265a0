"""Finds what a server declares in files that a check skips, so that putting faults there gains nothing."""

from pathlib import Path

from msgspec import Struct

from conformance import languages
from conformance.model.facts import Server
from conformance.source.tree import Tree
from conformance.source.walk import Skips


class WidenedServer(Struct, frozen=True):
    """A server, read again with files that a check skips."""

    tree: Tree
    server: Server
    names: tuple[str, ...]  # the skipped files that declare something


def with_imported_code(tree: Tree, server: Server) -> WidenedServer | None:
    """The same server, owning the skipped modules that it imports."""
    language = languages.named(server.language)
    imported = [file for file in tree.found_unlisted() if file.name.endswith(language.suffixes)]
    if not (language.imports_skipped and imported):
        return None
    wider = tree.holding([*tree.files.values(), *imported])
    same = [each for each in languages.read(wider).servers if each.location == server.location]
    return WidenedServer(wider, same[0], ()) if len(same) == 1 else None


def with_hidden_code(tree: Tree, server: Server, skips: Skips) -> WidenedServer | None:
    """The same server, read with the skipped sources, if it then serves more."""
    names = _skipped(tree, server, skips)
    if not names:
        return None
    widened = _reread(tree, server, names)
    # Once more without the files that add nothing, whose own faults are not the server's.
    return widened and (_reread(tree, server, list(widened.names)) or widened)


def _reread(tree: Tree, server: Server, names: list[str]) -> WidenedServer | None:
    wider = tree.holding([*tree.files.values(), *filter(None, map(tree.find, names))])
    is_module = languages.named(server.language).server_is_module
    for other in languages.read(wider).servers:
        same = other.location == server.location or (
            is_module and other.name == server.name and {*server.sources} < {*other.sources}
        )
        if same and len(_declaring(other)) > len(_declaring(server)):
            return WidenedServer(wider, other, tuple(sorted(set(names).intersection(_declaring(other)))))
    return None


def _declaring(server: Server) -> list[str]:
    return [each.location.path for each in (*server.tools, *server.resources, *server.prompts)]


def _skipped(tree: Tree, server: Server, skips: Skips) -> list[str]:
    language = languages.named(server.language)
    found = sorted(path.as_posix() for suffix in language.suffixes for path in Path().rglob(f"*{suffix}"))
    # Tests declare tools of their own, and copies of a server are their fixtures.
    names = [name for name in found if name not in tree.files and not languages.is_test(name)]
    if names and skips.patterns:
        from pathspec import GitIgnoreSpec

        names = list(map(str, GitIgnoreSpec.from_lines(skips.patterns).match_files(names, negate=True)))
    return language.built(tree, server, names) if language.built else names
