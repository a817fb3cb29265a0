"""All that the rest of the product knows about a language."""

from collections.abc import Callable

from conformance.edit.editor import Editor
from conformance.model.facts import Reading, Server
from conformance.model.spans import Span
from conformance.source.conventions import Conventions
from conformance.source.files import SourceFile
from conformance.source.tree import Tree


class Language(Conventions, frozen=True, kw_only=True):
    """Every command imports each record, so its functions import their parsers when they are called."""

    name: str  # in facts, rule examples, operators and Markdown fences
    read: Callable[[Tree], Reading]
    editor: Callable[[SourceFile], Editor]
    comments: Callable[[SourceFile], list[Span]]  # not what only looks like one, inside a string
    # A declared version range as comparisons between commas; None when it is set elsewhere.
    comparisons: Callable[[str], str | None] = str
    # Those of these skipped sources that the server's build would take.
    built: Callable[[Tree, Server, list[str]], list[str]] | None = None
    other_syntaxes: tuple[tuple[str, str], ...] = ()  # the suffix of a manifest, and its name in highlighters
    standard_library: frozenset[str] = frozenset()  # first steps of names, where calls give them
    runs_on_import: bool = False  # a module is initialised when it is imported, not on first use
    server_is_module: bool = False  # a server is a whole build module: another file may move its location
