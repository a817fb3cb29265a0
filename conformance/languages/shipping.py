"""How a language finds and parses the files that go with its code, and what a project holds of them."""

import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from conformance.model.patterns import Patterns
from conformance.model.regexes import regex
from conformance.source import disk
from conformance.source.files import SourceFile
from conformance.source.records import Record
from conformance.source.tree import Tree

_NOT_SHIPPED = frozenset({".git", ".venv", "venv", "node_modules", "__pycache__", "target"})
# What may fetch, copy or generate a file.
_RECIPE = regex(
    r"(?i).*\.(?:sh|bat|cmd|ps1|mk|ya?ml|toml|cfg|gradle|kts|ipynb)|(?:.*/)?(?:(?:make|docker|just)file[^/]*|pom\.xml)"
)
_MAX_FILES = 2_000


class Shipping(Record, frozen=True):
    """A library table's names of calls. Each acts on its first argument, or else on its receiver."""

    anchors: str = "(?!)"  # a regular expression for code that may look for such a file
    functions: Patterns = ()  # their receiver, if any, is only their module
    same_path: Patterns = ()
    parent: Patterns = ()
    parent_field: str = ""
    sibling: Patterns = ()  # the receiver, with the argument as its last part
    joins: Patterns = ()  # the receiver and the arguments
    package: Patterns = ()  # the folder of the package that is named
    resource: Patterns = ()  # a resource, named from the top
    resource_in_package: Patterns = ()  # from the class's package, unless the name starts with a slash
    only_look: Patterns = ()  # given a folder, they put nothing in it
    fallbacks: Patterns = ()  # they take a stream that may be null
    same_content: Patterns = ()  # a stream, a reader or a text with all that was in another
    json_parsers: Patterns = ()  # they refuse what is not JSON
    lenient: str = ""  # a regular expression for code that may make them accept more
    same_elements: Patterns = ()
    one_element: Patterns = ()


class ProjectFiles:
    """What is the same in every language."""

    def __init__(self, tree: Tree, sources: Sequence[SourceFile]) -> None:
        self._tree = tree
        self._sources = sources

    def mentions(self, pattern: str) -> bool:
        return any(re.search(pattern, file.text) for file in self._sources)

    def _text(self, name: str) -> str | None:
        file = self._tree.find(name)
        return file.text if file and not file.problem else None

    def _is_absent(self, name: str) -> bool:
        """Windows and macOS find a file whose name differs in case. What git ignores is made on the spot."""
        if self._names is None or self._tree.unread or self._tree.find(name):
            return False
        wanted, (folder, base) = f"{name.casefold()}/", posixpath.split(name)
        if any(
            f"{it.casefold()}/".startswith(wanted) or wanted.startswith(f"{it.casefold()}/")
            for it in self._names
        ):
            return False
        ignored = (base, f"*{posixpath.splitext(base)[1]}", *filter(None, folder.split("/")[-1:]))
        for other in self._names:
            is_list = other.endswith((".gitignore", ".gitmodules"))
            words = ignored if is_list else (base,) if _RECIPE.fullmatch(other) else ()
            if any(word in (self._text(other) or "") for word in words):
                return False
        return True

    @cached_property
    def _names(self) -> list[str] | None:
        """Of all files, and of links to folders. None when they are too many."""
        names, root = list(self._tree.files), self._tree.root
        pending = [""] if root else []
        while root and pending:
            folder = pending.pop()
            with suppress(OSError):
                for name, kind, is_link in disk.entries(root / folder):
                    if kind == "folder" and name in _NOT_SHIPPED:
                        continue
                    if kind == "folder" and not is_link:
                        pending.append(f"{folder}{name}/")
                    else:
                        names.append(folder + name)
            if len(names) > _MAX_FILES:
                return None
        return names
