"""Turns one kind of edit, at one site, into changes of text."""

import re
from collections.abc import Iterable, Iterator

from conformance.edit.editor import DoesNotFit, deletion, margin_of
from conformance.model.facts import Primitive, Server, Unknown
from conformance.model.spans import Edit, Span
from conformance.mutation import operators as kinds
from conformance.mutation.arguments import edit_argument
from conformance.mutation.code_edits import fill_code, insert_code, replace_code
from conformance.mutation.listings import edit_listing
from conformance.mutation.renames import rename_class, rename_handler
from conformance.mutation.sites import Site
from conformance.mutation.survey import Survey
from conformance.mutation.text_edits import remove_description, set_text


def edits_at(site: Site, operator: kinds.Operator, survey: Survey) -> tuple[Edit, ...]:
    """Nothing where the operator does not fit."""
    if operator.frameworks and site.server.framework not in operator.frameworks:
        return ()
    try:
        edits = operator.steps
        steps = [list(_edits(site, edit, survey, harmless=operator.kind == "harmless")) for edit in edits]
        fits = all(step or _only_imports(edit, site) for edit, step in zip(edits, steps, strict=True))
        if not fits or (operator.also and _opens_brackets_twice(site, steps, survey)):
            return ()
        return _outermost(edit for step in steps for edit in step)
    except DoesNotFit:
        return ()


def _edits(site: Site, edit: kinds.EditKind, survey: Survey, *, harmless: bool) -> Iterator[Edit]:
    tree, language = survey.tree, site.server.language
    match edit:
        case kinds.SetText():
            for part in site.parts:
                yield from set_text(part, edit, site, survey, harmless=harmless)
        case kinds.ExtractConstant(field=field):
            yield from _edits(site, kinds.SetText(field=field, written="constant"), survey, harmless=True)
        case kinds.RemoveDescription():
            for part in site.parts:
                yield from remove_description(part, survey)
        case kinds.RenameClass():
            yield from rename_class(site, edit, survey)
        case kinds.RespellImport() if re.search(edit.pattern, site.label):
            yield from survey.editor(site.location.path).respell_import(site.label, edit.written)
        case kinds.WrapFile(code=wrappings) if language in wrappings:
            file = tree.at(site.location.path)
            whole = file.span(0, len(file.text))
            yield Edit(whole.start, wrappings[language].before)
            yield Edit(whole.end, wrappings[language].after)
        case kinds.Remove() if not site.parts:
            declared = site.server.requirement.declared
            for dependency in () if isinstance(declared, Unknown) else declared:
                yield deletion(tree.at(dependency.location.path), dependency.location)
        case kinds.InsertCode():
            for part in site.parts:
                yield from insert_code(survey.owner(part), edit, site.server, survey, harmless=harmless)
        case kinds.ReplaceCode():
            for owner in map(survey.owner, site.parts) if site.parts else (None,):
                yield from replace_code(owner, site.location.path, edit, site.server, survey)
        case _:
            for part in site.parts:
                if isinstance(edit, kinds.ArgumentEdit):
                    yield from edit_argument(part, edit, site.server, survey)
                elif isinstance(edit, kinds.ListingEdit):
                    yield from edit_listing(part, edit, site.server, survey, harmless=harmless)
                elif isinstance(part, Primitive):
                    yield from _primitive_edits(part, edit, site.server, survey)


def _primitive_edits(
    primitive: Primitive, edit: kinds.EditKind, server: Server, survey: Survey
) -> Iterator[Edit]:
    declaration, handler = primitive.declaration, primitive.handler
    file, editor = survey.tree.at(declaration.path), survey.editor(declaration.path)
    match edit:
        case kinds.RenameHandler():
            yield from rename_handler(primitive, edit, survey)
        case kinds.SetAttribute(code=code) if server.language in code:
            yield _set_attribute(primitive, edit.key, code[server.language], survey)
        case kinds.ReplaceBody(code=bodies) if handler and server.language in bodies:
            yield survey.editor(handler.location.path).replace_body(handler.location, bodies[server.language])
        case kinds.Remove():
            yield editor.remove_declaration(declaration)
        case kinds.ReorderAttributes():
            keyed = [span for key, span in editor.attributes(declaration) if key]
            for place, other in zip(keyed, reversed(keyed), strict=True):
                if place != other:
                    yield Edit(place, file.excerpt(other))
        case kinds.Reformat():
            margin = margin_of(file, declaration) + " " * 10
            for _, span in editor.attributes(declaration):
                yield Edit(span.start, f"\n\n{margin}")
                yield Edit(span.end, " ")


def _set_attribute(primitive: Primitive, key: str, code: str, survey: Survey) -> Edit:
    declaration = primitive.options or primitive.declaration
    if len(survey.with_declaration(primitive)) > 1:
        raise DoesNotFit
    filled = fill_code(code, primitive, declaration.path, survey)
    return survey.editor(declaration.path).set_attribute(declaration, key, filled)


def _only_imports(edit: kinds.EditKind, site: Site) -> bool:
    """Such an edit has nothing to do where the imports are there already."""
    snippet = edit.code.get(site.server.language) if isinstance(edit, kinds.InsertCode) else None
    return snippet is not None and snippet == kinds.Snippet(imports=snippet.imports, needs=snippet.needs)


def _opens_brackets_twice(site: Site, steps: list[list[Edit]], survey: Survey) -> bool:
    """Two edits that each give a declaration its first attribute cannot both be made."""
    for declaration in (survey.owner(part).declaration for part in site.parts):
        written = survey.tree.at(declaration.path).excerpt(declaration)
        if written.endswith("()") or not written.endswith(")"):
            inside = {
                edit
                for step in steps
                for edit in step
                if declaration.contains(edit.span) and edit.span != declaration.start
            }
            if len(inside) > 1:
                return True
    return False


def _outermost(edits: Iterable[Edit]) -> tuple[Edit, ...]:
    """Primitives may share a declaration, and one handler may be written inside another."""
    kept: list[Edit] = []
    for edit in sorted(dict.fromkeys(edits), key=_outer_first):
        last = kept[-1].span if kept else None
        if last is None or last.end <= edit.span.start:
            kept.append(edit)
        elif last == edit.span or not last.contains(edit.span):
            raise DoesNotFit  # two edits want the same text
    return tuple(kept)


def _outer_first(edit: Edit) -> tuple[Span, bool, int, int]:
    span = edit.span
    return span.start, span.start != span.end, -span.end_line, -span.end_column
