"""Finds the places in a server where an operator's subject stands."""

from collections.abc import Iterator, Sequence
from string import ascii_lowercase

from msgspec import Struct
from msgspec.structs import replace

from conformance.analysis.graph import everything
from conformance.checking.kinds.base import Requirements
from conformance.languages import editor_for
from conformance.model import subjects
from conformance.model.facts import Argument, Name, Primitive, Server, Tool, Unknown
from conformance.model.spans import Span
from conformance.model.subjects import Subject
from conformance.mutation.operators import SubjectChoice
from conformance.source.tree import Tree

_NOTHING = Requirements()


class Site(Struct, frozen=True):
    server: Server
    subject: Subject  # what the rule must accuse
    label: str
    location: Span
    parts: tuple[Primitive | Argument, ...] = ()  # what is edited, all at once
    rank: int = 0  # among the sites of its operator in its server

    @property
    def letters(self) -> str:
        """Nothing for the first site, then a to z, aa, ab and so on. A naming rule may refuse digits."""
        letters, left = "", self.rank
        while left:
            left, last = divmod(left - 1, len(ascii_lowercase))
            letters = ascii_lowercase[last] + letters
        return letters


def find_sites(
    choice: SubjectChoice,
    server: Server,
    required_tools: Sequence[str],
    tree: Tree,
    required: Requirements = _NOTHING,
) -> Iterator[Site]:
    match choice:
        case "file":
            for subject in map(subjects.file_subject, server.sources):
                yield Site(server, subject, subject.label, subject.location)
        case "tool":
            yield from _each(server, subjects.tools(server))
        case "optional-tool":
            yield from _each(
                server, [pair for pair in subjects.tools(server) if pair[1].name not in required_tools]
            )
        case "prompt":
            yield from _each(server, subjects.prompts(server))
        case "class":
            for unit in map(server.code.unit, dict.fromkeys(it.function.unit for it in everything(server))):
                yield Site(
                    server, subjects.server_subject(server), unit.name.rpartition(".")[2], unit.location
                )
        case "import":
            yield from _imports(server, tree)
        case "adapter":
            first: dict[str, Site] = {}
            for site in _adapter_handlers(server):
                first.setdefault(site.subject.key, replace(site, label=site.subject.label))
            yield from first.values()
        case "resource":
            yield from _each(server, subjects.resources(server))
        case "template":
            yield from _each(server, [pair for pair in subjects.resources(server) if pair[1].is_template])
        case "handler":
            pairs = [*subjects.tools(server), *subjects.resources(server), *subjects.prompts(server)]
            yield from _each(server, pairs)
        case "argument":
            for subject, argument in subjects.arguments(server):
                if not isinstance(argument, Unknown):
                    yield Site(server, subject, subject.label, subject.location, (argument,))
        case "required-tool":
            yield from _required(server, "tool", required_tools, [(it.name, it) for it in server.tools])
        case "required-argument":
            names = [f"{tool}.{name}" for tool, names in required.arguments.items() for name in names]
            declared_arguments = [
                (subject.label, it)
                for subject, it in subjects.arguments(server)
                if isinstance(it, Argument) and isinstance(subjects.primitive_of(subject, server), Tool)
            ]
            yield from _required(server, "argument", names, declared_arguments)
        case "required-template":
            yield from _required(
                server, "template", required.templates, [(it.uri, it) for it in server.resources]
            )
        case "required-prompt":
            yield from _required(server, "prompt", required.prompts, [(it.name, it) for it in server.prompts])
        case "adapter-handler":
            yield from _adapter_handlers(server)
        case "all-tools":
            yield from _together(server, server.tools)
        case "all-templates":
            yield from _together(server, tuple(item for item in server.resources if item.is_template))
        case "all-handlers":
            yield from _together(server, tuple(item for item in server.primitives if item.handler))
        case "dependency":
            declared = server.requirement.declared
            if not isinstance(declared, Unknown) and declared:
                yield Site(server, subjects.server_subject(server), declared[0].name, declared[0].location)


def _each(server: Server, pairs: Sequence[tuple[Subject, Primitive]]) -> Iterator[Site]:
    for subject, primitive in pairs:
        if primitive.listed:
            yield Site(server, subject, subject.label, subject.location, (primitive,))


def _required(
    server: Server, kind: str, names: Sequence[str], declared: Sequence[tuple[Name, Primitive | Argument]]
) -> Iterator[Site]:
    for name in names:
        if named := tuple(part for public, part in declared if public == name):
            yield Site(server, subjects.required_subject(server, kind, name), name, named[0].location, named)


def _imports(server: Server, tree: Tree) -> Iterator[Site]:
    paths = [server.location.path, *(each.declaration.path for each in server.primitives)]
    for path in dict.fromkeys(paths):
        editor = editor_for(tree.at(path))
        for dotted, location in editor.imports().items() if editor and editor.is_valid() else ():
            yield Site(server, subjects.file_subject(path), dotted, location)


def _together(server: Server, primitives: tuple[Primitive, ...]) -> Iterator[Site]:
    if primitives:
        yield Site(server, subjects.server_subject(server), server.name, server.location, primitives)


def _adapter_handlers(server: Server) -> Iterator[Site]:
    adapters = {unit: subject for subject, unit in subjects.adapters(server)}
    for primitive in server.primitives:
        handler = primitive.handler
        function = server.code.function(handler.function) if handler else None
        if primitive.listed and handler and function and function.unit in adapters:
            yield Site(server, adapters[function.unit], handler.name, handler.location, (primitive,))
