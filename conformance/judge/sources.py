"""A project's main sources, without what its author says about them."""

from collections.abc import Iterator

from conformance import languages
from conformance.judge.material import SHORTEST_IN_CODE, Document, Material
from conformance.model.errors import UsageError
from conformance.model.facts import Argument, Primitive, Prompt, Reading, Tool, Unknown
from conformance.model.spans import Edit, Span
from conformance.source.files import SourceFile
from conformance.source.tree import Tree


def main_sources(tree: Tree, reading: Reading | None = None) -> Material:
    """Refuses a tree that cannot be shown whole, or that one mark would not describe."""
    files = [file for file in tree.ending(*languages.SUFFIXES) if tree.in_focus(file.name)]
    for problem in (*tree.unread.values(), *(file.problem for file in files if file.problem)):
        raise UsageError(f"{problem.location.path}: cannot be shown to the judge: {problem.detail}")
    reading = reading or languages.read(tree)
    if not files or not (reading.servers or reading.stray_problems):
        raise UsageError("no MCP server found, so there is nothing to judge")
    if len({server.sources for server in reading.servers}) > 1:
        places = ", ".join(sorted({server.location.path for server in reading.servers})[:5])
        raise UsageError(f"one mark cannot describe several projects ({places}); give the path of one")
    served = _Served(reading)
    documents = (_document(file, served) for file in sorted(files, key=lambda file: file.name))
    problems = (*reading.stray_problems, *(each for server in reading.servers for each in server.problems))
    paths = {file.path for file in files}
    return Material(
        tuple(document for document in documents if document.lines),
        SHORTEST_IN_CODE,
        tuple(dict.fromkeys(problem for problem in problems if problem.location.path in paths)),
    )


class _Served:
    """Tells whether a client gets to read a docstring."""

    def __init__(self, reading: Reading) -> None:
        self._slots: list[Span] = []
        self._untraced: set[str] = set()  # served texts that may have been written anywhere
        self._undecided: list[Span] = []  # handlers whose description is not known
        for server in reading.servers:
            for each in list[Primitive]([*server.tools, *server.resources, *server.prompts]):
                if each.listed:
                    self._add_primitive(each)

    def _add_primitive(self, primitive: Primitive) -> None:
        self._add(primitive)
        if isinstance(primitive.description, Unknown) and primitive.handler:
            self._undecided.append(primitive.handler.location)
        if isinstance(primitive, Tool):
            self._untraced.update(_descriptions(primitive.schema_extras))
        if isinstance(primitive, Tool | Prompt) and not isinstance(primitive.arguments, Unknown):
            for argument in primitive.arguments:
                self._add(argument)
                self._untraced.update(_descriptions(argument.schema))

    def _add(self, part: Primitive | Argument) -> None:
        slot = part.description_slot
        if slot and slot.form in ("docstring", "prose", "literal"):
            self._slots.append(slot.span)
        elif isinstance(part.description, str) and part.description.strip():
            self._untraced.add(_words(part.description))

    def holds(self, text: str, span: Span, function_line: int | None) -> bool:
        words = _words(text)
        return (
            any(span.contains(slot) for slot in self._slots)
            or any(words.startswith(served) or words in served for served in self._untraced if words)
            or any((each.path, each.line) == (span.path, function_line) for each in self._undecided)
        )


def _descriptions(schema: object) -> Iterator[str]:
    if isinstance(schema, dict):
        if isinstance(text := schema.get("description"), str) and text.strip():
            yield _words(text)
        schema = list(schema.values())
    if isinstance(schema, list):
        for inner in schema:
            yield from _descriptions(inner)


def _words(text: str) -> str:
    return " ".join(text.split())


def _document(file: SourceFile, served: _Served) -> Document:
    language = languages.language_of(file.name)
    if language and language.prose_cuts:
        cuts = language.prose_cuts(file, served.holds)
    else:
        cuts = [Edit(span, " ") for span in languages.comments(file)]
    # Line breaks stay, so that a quote can be given its line in the real file.
    bare = file.edited(Edit(cut.span, cut.text + "\n" * (cut.span.end_line - cut.span.line)) for cut in cuts)
    lines = ((number, line.rstrip()) for number, line in enumerate(bare.lines, 1))
    return Document(file.name, file.path, tuple((number, line) for number, line in lines if line))
