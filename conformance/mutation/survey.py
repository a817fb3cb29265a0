"""What edits must know of the rest of the tree, worked out once for a whole plan."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain

from conformance.edit.editor import FRESH_WORD, DoesNotFit, Editor
from conformance.languages import editor_for
from conformance.model import subjects
from conformance.model.facts import Argument, Primitive, Prompt, Reading, Server, Tool, Unknown
from conformance.model.spans import Slot, Span
from conformance.mutation.operators import Operator
from conformance.source.files import SourceFile
from conformance.source.tree import Tree

_SLOTS = ("name_slot", "description_slot", "uri_slot")
_IMPORT = re.compile(r"^[ \t]*(?:import(?: static)?|from) ([\w.]+)", re.MULTILINE)


class Survey:
    def __init__(self, tree: Tree, reading: Reading) -> None:
        self.tree = tree
        self._servers = reading.servers
        self._imports: dict[tuple[int, str], bool] = {}
        self._spelt: dict[str, bool] = {}
        self._primitives = [each for server in reading.servers for each in server.primitives]
        self._by_handler: dict[Span, list[Primitive]] = defaultdict(list)
        self._by_declaration: dict[Span, list[Primitive]] = defaultdict(list)
        for each in self._primitives:
            self._by_declaration[each.declaration].append(each)
            if each.handler:
                self._by_handler[each.handler.location].append(each)
        self.names = Counter(
            (id(server), type(each), each.name) for server in reading.servers for each in server.primitives
        )
        self.slots: Counter[Slot | None] = Counter(
            getattr(each, field, None) for each in self._primitives for field in _SLOTS
        )

    def with_handler(self, primitive: Primitive) -> list[Primitive]:
        """Every primitive that has its handler, itself included. Empty if it has none."""
        return self._by_handler[primitive.handler.location] if primitive.handler else []

    def with_declaration(self, primitive: Primitive) -> list[Primitive]:
        """Every primitive that the same text declares, as in a loop or a wrapper."""
        return self._by_declaration[primitive.declaration]

    def editor(self, path: str) -> Editor:
        editor = editor_for(self.tree.at(path))
        if editor is None:
            raise DoesNotFit
        return editor

    def files_with(self, word: str) -> list[SourceFile]:
        """In code or not."""
        return self._files_by_word.get(word, [])

    def imports(self, server: Server, package: str) -> bool:
        """Or has it for its framework."""
        declared = server.requirement.declared
        if not isinstance(declared, Unknown) and any(each.name == package for each in declared):
            return True
        if (key := (id(server), package)) not in self._imports:
            found = (name for path in server.sources for name in _IMPORT.findall(self.tree.at(path).text))
            self._imports[key] = any(f"{name}.".startswith(f"{package}.") for name in found)
        return self._imports[key]

    def owner(self, part: Primitive | Argument) -> Primitive:
        return part if isinstance(part, Primitive) else self._owners[id(part)]

    def key(self, primitive: Primitive) -> str:
        """Of its subject."""
        return self._places[id(primitive)][0]

    def neighbours(self, primitive: Primitive) -> Iterator[Primitive]:
        """The others of its kind in its server: those before it, the nearest first, then those after it."""
        _, rank, listed = self._places[id(primitive)]
        return (listed[it][1] for it in chain(range(rank - 1, -1, -1), range(rank + 1, len(listed))))

    def spells_fresh_name(self, operator: Operator) -> bool:
        """Whether its own text holds the word that made-up names start with."""
        if operator.id not in self._spelt:
            self._spelt[operator.id] = FRESH_WORD in repr(operator.steps).lower()
        return self._spelt[operator.id]

    @cached_property
    def _places(self) -> dict[int, tuple[str, int, Sequence[tuple[subjects.Subject, Primitive]]]]:
        return {
            id(primitive): (subject.key, rank, listed)
            for server in self._servers
            for listed in (subjects.tools(server), subjects.resources(server), subjects.prompts(server))
            for rank, (subject, primitive) in enumerate(listed)
        }

    @cached_property
    def keys_by_slot(self) -> dict[Span, list[str]]:
        """The subjects whose name, description or URI is written at each place."""
        found = defaultdict(list)
        for server in self._servers:
            for subject, part in subjects.declared(server):
                for slot in filter(None, (getattr(part, it, None) for it in _SLOTS)):
                    found[slot.span].append(subject.key)
        return found

    @cached_property
    def quoted(self) -> Counter[str]:
        """How often a word is a whole string, as where it is looked up or compared."""
        files = self.tree.files.values()
        return Counter(word for file in files for word in re.findall(r"""["']([\w.-]+)(?=["'])""", file.text))

    @cached_property
    def _files_by_word(self) -> dict[str, list[SourceFile]]:
        found = defaultdict(list)
        for file in self.tree.files.values():
            for word in set(re.findall(r"\w+", file.text)):
                found[word].append(file)
        return found

    @cached_property
    def _owners(self) -> dict[int, Primitive]:
        return {
            id(argument): each
            for server in self._servers
            for each in list[Tool | Prompt]([*server.tools, *server.prompts])
            if not isinstance(each.arguments, Unknown)
            for argument in each.arguments
        }
