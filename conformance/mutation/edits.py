"""Turns one kind of edit, at one site, into changes of text."""

import re
from collections.abc import Iterable, Iterator
from string import Template

from conformance.edit.editor import DoesNotFit, deletion, fresh_name, margin_of
from conformance.model.facts import Primitive, Server, Unknown
from conformance.model.spans import Edit, Span
from conformance.mutation import operators as kinds
from conformance.mutation.renames import rename_class, rename_handler
from conformance.mutation.sites import Site
from conformance.mutation.survey import Survey
from conformance.mutation.text_edits import literal, remove_description, set_text


def edits_at(site: Site, operator: kinds.Operator, survey: Survey) -> tuple[Edit, ...]:
    """Nothing where the operator does not fit."""
    try:
        steps = [
            list(_edits(site, edit, survey, harmless=operator.kind == "harmless"))
            for edit in (operator.edit, *operator.also)
        ]
        return _outermost(edit for step in steps for edit in step) if all(steps) else ()
    except DoesNotFit:
        return ()


def _edits(site: Site, edit: kinds.EditKind, survey: Survey, *, harmless: bool) -> Iterator[Edit]:
    tree, language = survey.tree, site.server.language
    match edit:
        case kinds.SetText():
            for part in site.parts:
                yield from set_text(part, edit, site.server, survey, harmless=harmless)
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
        case _:
            for part in site.parts:
                if isinstance(part, Primitive):
                    yield from _primitive_edits(part, edit, site.server, survey)


def _primitive_edits(
    primitive: Primitive, edit: kinds.EditKind, server: Server, survey: Survey
) -> Iterator[Edit]:
    declaration, handler = primitive.declaration, primitive.handler
    file, editor = survey.tree.at(declaration.path), survey.editor(declaration.path)
    match edit:
        case kinds.RenameHandler():
            yield from rename_handler(primitive, edit, survey)
        case kinds.InsertCode(code=code) if handler and server.language in code:
            snippet = code[server.language]
            if snippet.needs and not survey.imports(server, snippet.needs):
                raise DoesNotFit
            yield from _insert(snippet, primitive, handler.location, survey)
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


def _insert(snippet: kinds.Snippet, primitive: Primitive, handler: Span, survey: Survey) -> Iterator[Edit]:
    editor, fresh = survey.editor(handler.path), fresh_name(survey.tree.at(handler.path))
    values = {"fresh": fresh, "FRESH": fresh.upper()}
    if isinstance(primitive.name, str):
        values["name"] = literal(primitive.name)[1:-1]

    def filled(code: str) -> str:
        try:
            return Template(code).substitute(values)
        except KeyError:  # the name is not known
            raise DoesNotFit from None

    if snippet.member:
        yield editor.add_member(handler, filled(snippet.member))
    if snippet.statement:
        yield editor.prepend_statement(handler, filled(snippet.statement))
    if snippet.reply:
        before, after = map(filled, snippet.reply.strip().split("$value"))
        if not (replies := editor.replies(handler)):
            raise DoesNotFit
        for reply in replies:
            yield Edit(reply.start, before)
            yield Edit(reply.end, after)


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
