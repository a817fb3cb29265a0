"""Edits that put an operator's own code in a handler, or round it."""

import re
from collections.abc import Iterator
from string import Template

from conformance.analysis.graph import calls_of, walk
from conformance.edit.editor import DoesNotFit, fresh_name
from conformance.languages.library import library_of
from conformance.model.code import Effect
from conformance.model.facts import Primitive, Server, Tool
from conformance.model.spans import Edit, Span
from conformance.mutation import operators as kinds
from conformance.mutation.arguments import own_signature, served_parameters, signature_of
from conformance.mutation.listings import edit_listing
from conformance.mutation.survey import Survey
from conformance.mutation.text_edits import literal

_PARAMETERS = {"argument": "text", "number": "number"}  # by placeholder, what the parameter holds


def insert_code(
    primitive: Primitive, edit: kinds.InsertCode, server: Server, survey: Survey, *, harmless: bool
) -> Iterator[Edit]:
    snippet = edit.code.get(server.language)
    if not snippet or not primitive.handler:
        return
    if snippet.needs and not survey.imports(server, snippet.needs):
        raise DoesNotFit
    handler = primitive.handler.location
    editor = survey.editor(handler.path)

    def filled(code: str) -> str:
        return fill_code(code, primitive, handler.path, survey, unlike=edit.except_arguments)

    for name in snippet.imports:
        yield from editor.add_import(filled(name))
    if snippet.member:
        yield editor.add_member(handler, filled(snippet.member))
    if snippet.decorator:
        yield own_signature(primitive, survey).decorate(filled(snippet.decorator))
    if promises := list(_promises(primitive, edit, server, survey, harmless=harmless)):
        if harmless and _effects(primitive.handler.function, server) - _allowed(edit):
            raise DoesNotFit  # the handler's own code might break the new promise
        yield from promises
    if snippet.statement:
        yield editor.prepend_statement(handler, filled(snippet.statement))
    if snippet.reply:
        before, after = map(filled, snippet.reply.strip().split("$value"))
        if not (replies := editor.replies(handler)):
            raise DoesNotFit
        for reply in replies:
            yield Edit(reply.start, before)
            yield Edit(reply.end, after)


def _promises(
    primitive: Primitive, edit: kinds.InsertCode, server: Server, survey: Survey, *, harmless: bool
) -> Iterator[Edit]:
    """Makes the handler asynchronous, or its tool read-only, where it is not so yet."""
    if edit.asynchronous is not None and signature_of(primitive, survey).is_asynchronous != edit.asynchronous:
        if not edit.asynchronous:
            raise DoesNotFit
        yield from own_signature(primitive, survey).make_asynchronous()
    if edit.read_only is not None:
        if not isinstance(primitive, Tool) or not isinstance(primitive.annotations, dict):
            raise DoesNotFit
        if (primitive.annotations.get("readOnlyHint") or False) != edit.read_only:
            hints: dict[str, bool | str] = {"readOnlyHint": edit.read_only}
            if edit.read_only:
                hints["destructiveHint"] = False
            yield from edit_listing(
                primitive, kinds.SetAnnotations(values=hints), server, survey, harmless=harmless
            )


def _allowed(edit: kinds.InsertCode) -> set[Effect]:
    return {"prints"} if edit.asynchronous else {"prints", "reads", "blocks"}


def _effects(function: str, server: Server) -> set[Effect]:
    calls = calls_of(walk(server.code, [function], follows=lambda call, callee: not call.earlier))
    library = library_of(server.language)
    return {
        each for call in calls for each in (*call.effects, *call.possible_effects, *library.effects(call))
    }


def replace_code(
    primitive: Primitive | None, path: str, edit: kinds.ReplaceCode, server: Server, survey: Survey
) -> Iterator[Edit]:
    """In the handler's whole definition, or else in the file."""
    if server.language not in edit.code:
        return
    replacement, extent = edit.code[server.language], _extent(primitive, path, edit, survey)
    file = survey.tree.at(extent.path)
    start = file.offsets(extent)[0]
    if found := re.search(replacement.pattern, file.excerpt(extent)):
        value = fill_code(replacement.value, primitive, file.path, survey, text=found[0])
        if value != found[0]:
            yield Edit(file.span(start + found.start(), start + found.end()), value)


def _extent(primitive: Primitive | None, path: str, edit: kinds.ReplaceCode, survey: Survey) -> Span:
    if primitive and edit.within == "handler":
        return own_signature(primitive, survey).extent
    if primitive and edit.within == "declaration":
        return primitive.declaration
    file = survey.tree.at(path)
    return file.span(0, len(file.text))


def fill_code(
    code: str, primitive: Primitive | None, path: str, survey: Survey, *, unlike: str = "", **values: str
) -> str:
    template, fresh = Template(code), fresh_name(survey.tree.at(path))
    values |= {"fresh": fresh, "FRESH": fresh.upper()}
    if primitive and isinstance(primitive.name, str):
        values["name"] = literal(primitive.name)[1:-1]
    for placeholder in _PARAMETERS.keys() & template.get_identifiers():
        served = served_parameters(primitive, signature_of(primitive, survey)) if primitive else {}
        allowed = (each for name, each in served.items() if not (unlike and re.search(unlike, name)))
        if fitting := [each for each in allowed if each.holds == _PARAMETERS[placeholder]]:
            values[placeholder] = fitting[0].name
    try:
        return template.substitute(values)
    except KeyError:  # the name is not known, or there is no such argument
        raise DoesNotFit from None
