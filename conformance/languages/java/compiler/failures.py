"""Runs the checks on each file that the build compiles."""

import posixpath
from collections.abc import Collection, Iterator

from conformance.languages.java.compiler.attributes import bad_attributes
from conformance.languages.java.compiler.members import bad_calls, missing_returns, unset_fields
from conformance.languages.java.compiler.unbound import bad_imports, unbound_names
from conformance.languages.java.frameworks.framework import Sources
from conformance.languages.java.symbols.scopes import Member, Scope
from conformance.languages.java.syntax.declarations import Class, JavaFile
from conformance.languages.java.syntax.parsing import Node, parse
from conformance.model.facts import Failure


def compile_failures(sources: Sources, adapters: Collection[JavaFile]) -> Iterator[Failure]:
    """Where no build says what is compiled, only the files that declare a primitive are sure to be."""
    for file in sources.files:
        is_built = sources.project.steps.compiles(file.source)
        # The members of a compact source file belong to a class that is not written.
        is_compact = file.source.derived(parse).root.of_kind("method_declaration")
        if file.problem or is_compact or not (is_built or file in adapters):
            continue
        found = [*bad_imports(sources, file), *(_misnamed(file) if is_built else ())]
        for owner in file.types:
            if sources.names.classes[owner.qualified] is owner:
                found += _in_class(sources, owner)
        first: dict[tuple[str, str, str], Failure] = {}
        for each in sorted(found, key=lambda each: (each.location.line, each.location.column)):
            first.setdefault((each.cause, each.owner, each.name), each)
        yield from first.values()


def _misnamed(file: JavaFile) -> Iterator[Failure]:
    name = posixpath.basename(file.source.name)
    for owner in file.types:
        if not owner.outer and "public" in owner.keywords and name != f"{owner.name}.java":
            yield Failure(
                cause="file-name", location=file.span(owner.identifier), owner=owner.name, name=name
            )


def _members(owner: Class) -> list[Member]:
    fields = dict.fromkeys(each.node for each in owner.fields.values())
    roots = [
        Node("header", None, 0, 0, "", False, [*owner.annotations, *fields]),
        *(each for each in owner.initialisers if each.kind in ("block", "static_initializer")),
        *(each.node for each in (*owner.constructors, *owner.methods)),
    ]
    return list(map(Member, roots))


def _in_class(sources: Sources, owner: Class) -> Iterator[Failure]:
    scopes = [Scope(sources.names, owner, member) for member in owner.derived(_members)]
    for scope in scopes:
        yield from unbound_names(sources, scope)
        yield from bad_calls(sources.names, scope)
        yield from bad_attributes(sources.names, scope)
    yield from missing_returns(owner)
    yield from unset_fields(sources.names, owner, scopes)
