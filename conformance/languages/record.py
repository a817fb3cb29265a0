"""All that the rest of the product knows about a language."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import TYPE_CHECKING

from msgspec import Struct

from conformance.model.facts import Reading, Server
from conformance.model.spans import Edit, Span
from conformance.source.conventions import Conventions
from conformance.source.files import SourceFile
from conformance.source.tree import Tree

if TYPE_CHECKING:
    from conformance.edit.editor import Editor
    from conformance.edit.mending import Mender
    from conformance.languages.tokens import Token

# Whether clients read a docstring. It is given the text, its place, and its function's line if any.
IsServed = Callable[[str, Span, int | None], bool]


class Links(Struct, frozen=True):
    """What may tie a project to the others in its tree."""

    gives: set[str] = set()  # the names by which they can use it
    uses: set[str] = set()
    paths: set[str] = set()  # that its code may follow, from the root of the tree


def _words(file: SourceFile) -> Collection[str]:
    return re.findall(r"\w+", file.text)


class Language(Conventions, frozen=True, kw_only=True):
    """Every command imports each record, so its functions import their parsers when they are called."""

    name: str  # in facts, rule examples, operators and Markdown fences
    titles: tuple[str, ...] = ()  # in sentences, where its name with a capital will not do
    sdks: tuple[str, ...] = ()  # of a secondary language: the packages whose servers it reads
    read: Callable[[Tree], Reading]
    editor: Callable[[SourceFile], Editor]
    comments: Callable[[SourceFile], list[Span]]  # not what only looks like one, inside a string
    projects: Callable[[Tree], Iterable[str]]  # their folders, each with its slash
    links: Callable[
        [str, list[SourceFile]], Links
    ]  # from a project's folder, and its own and inherited files
    # Where a model's reply gives a block no name: from its fence's label, its text and the names in use.
    default_name: Callable[[str, str, Collection[str]], str | None]
    agents: Callable[[Tree], Iterable[Server]] | None = None  # that hold their tools themselves
    names: Callable[[SourceFile], Collection[str]] = _words  # at least those that its code spells
    tokens: Callable[[SourceFile], Iterable[Token]] | None = None  # to recognise copies
    mender: Callable[[SourceFile], Mender] | None = None  # of a source or a manifest, for fixes
    parses: Callable[[str], bool] | None = None  # where a string of valid code may hold a fence
    # Takes out comments, and docstrings that are not served; None where all prose is in comments.
    prose_cuts: Callable[[SourceFile, IsServed], list[Edit]] | None = None
    # A declared version range as comparisons between commas; None when it is set elsewhere.
    comparisons: Callable[[str], str | None] = str
    # Those of these skipped sources that the server's build would take.
    built: Callable[[Tree, Server, list[str]], list[str]] | None = None
    other_syntaxes: tuple[tuple[str, str], ...] = ()  # the suffix of a manifest, and its name in highlighters
    caches: tuple[str, ...] = ()  # folders that its tools fill again
    build_folders: Mapping[str, tuple[str, ...]] = {}  # each beside one of these manifests
    server_is_module: bool = False  # a server is a whole build module: another file may move its location
