"""Variables, types and imports that nothing can supply."""

from collections.abc import Collection, Iterator
from difflib import get_close_matches
from functools import lru_cache

from conformance.languages.java.frameworks.framework import Sources
from conformance.languages.java.symbols import library
from conformance.languages.java.symbols.scopes import Scope, is_wholly_known
from conformance.languages.java.symbols.usage import imports_module
from conformance.languages.java.syntax.declarations import JavaFile, dotted
from conformance.languages.java.syntax.parsing import Node, parse
from conformance.model.facts import Failure, FailureCause

_EXPRESSIONS = frozenset(
    {
        *("argument_list", "return_statement", "throw_statement", "array_initializer", "array_access"),
        *(f"{each}_expression" for each in ("binary", "unary", "ternary", "parenthesized", "update")),
        "assignment_expression",
    }
)
_ANNOTATIONS = ("annotation", "marker_annotation")


def unbound_names(sources: Sources, scope: Scope) -> Iterator[Failure]:
    file, names = scope.owner.file, sources.names
    if not scope.is_closed or file.source.derived(imports_module):
        return
    for name, may_be_type, may_be_variable in _uses(scope):
        text = name.text
        if (may_be_variable and text in scope.locals) or text in file.static_imports:
            continue
        if may_be_variable and (file.static_wildcards or names.visible_field(text, scope.owner)):
            continue
        if may_be_type and _may_be_a_type(sources, scope, text):
            continue
        fields = (field for each in scope.owner.enclosing() for field in each.fields)
        known = [*scope.locals, *fields] if text[0].islower() else [*file.imports]
        similar = "".join(get_close_matches(text, known, 1, 0.8))
        yield Failure(cause="unbound-name", location=file.span(name), name=text, similar=similar)


def _uses(scope: Scope) -> Iterator[tuple[Node, bool, bool]]:
    """Each bare name, with whether it may be a type there, and whether a variable."""
    for node in scope.nodes:
        for child in node.children:
            if child.kind == "type_identifier":
                is_later = node.kind == "scoped_type_identifier" and child is not node.children[0]
                if child.text[0].isupper() and not is_later:
                    yield child, True, False
            elif child.kind != "identifier":
                continue
            elif node.kind in _ANNOTATIONS:
                yield child, True, False
            elif child.role == "object" or (node.kind == "method_reference" and child is node.children[0]):
                if child.text[0].isupper() or node.kind != "field_access":  # else perhaps a package
                    yield child, True, True
            elif node.kind in _EXPRESSIONS or child.role == "value":
                yield child, False, True


def _may_be_a_type(sources: Sources, scope: Scope, name: str) -> bool:
    names, owner = sources.names, scope.owner
    if name in scope.types or names.resolve(name, owner):
        return True
    if any(name in each.type_variables for each in owner.enclosing()):
        return True
    if not name[0].isupper():
        return False
    for package in ("java.lang", *owner.file.wildcards):
        if name in library.later_types().get(package, ()):
            return True
        if package not in library.packages() and package not in names.packages_with_classes:
            return True
    return bool(owner.file.static_wildcards) or sources.project.steps.may_supply(name)


def bad_imports(sources: Sources, file: JavaFile) -> Iterator[Failure]:
    for node in file.source.derived(parse).root.of_kind("import_declaration"):
        if node.of_kind("static"):
            continue
        full = dotted(node)
        package, _, name = (full, "", "") if node.of_kind("asterisk") else full.rpartition(".")
        if full not in sources.names.classes and (found := _bad_import(sources, package, name)):
            cause, owner, missing, similar = found
            yield Failure(cause=cause, location=file.span(node), owner=owner, name=missing, similar=similar)


def _bad_import(sources: Sources, package: str, name: str) -> tuple[FailureCause, str, str, str] | None:
    """A later release of a library may add a name, but not one that is a letter away from another."""
    names = sources.names
    if (listed := library.whole_packages().get(package)) is not None:
        similar = name and name not in listed and _one_slip_from(name, listed)
        return ("sdk-name", package, name, similar) if similar else None
    if holder := names.classes.get(package):
        lacks = name and is_wholly_known(names, holder) and not names.member_type(holder, name)
        return ("missing-member", holder.name, name, "") if lacks else None
    if package in names.packages_with_classes:
        return (
            ("missing-member", package, name, "")
            if name and not sources.project.steps.may_supply(name)
            else None
        )
    if package in names.packages or not name:
        return None
    homes = [each for each, types in names.packages.items() if name in types]
    homes += (*_library_homes(name), *(each.file.package for each in names.namesakes.get(name, ())))
    similar = package not in homes and _one_slip_from(package, homes)
    return ("unsupplied-module", "", package, similar) if similar else None


@lru_cache(maxsize=4096)
def _library_homes(name: str) -> tuple[str, ...]:
    return (
        *(each for each, types in library.whole_packages().items() if name in types),
        *(each.rpartition(".")[0] for each in library.well_known_types() if each.endswith(f".{name}")),
    )


def _one_slip_from(written: str, known: Collection[str]) -> str:
    """The known name with one letter lost, doubled or swapped with the next."""
    for name in sorted(known):
        for at, letter in enumerate(name):
            before, after = name[:at], name[at + 1 :]
            slips = (before + after, before + letter * 2 + after, before + after[:1] + letter + after[1:])
            if letter.isalpha() and written in slips and (before + letter).rpartition(".")[2] != "javax":
                return name
    return ""
