"""Turns one kind of edit, at one site, into changes of text."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import count
from string import Template

from conformance.model.facts import Argument, Primitive, Resource, Server, Text, Unknown
from conformance.model.spans import Edit, Slot, Span
from conformance.mutate.editor import DoesNotFit, Editor, deletion, editor_for
from conformance.mutate.operators import (
    ExtractConstant,
    Field,
    InsertCode,
    Operator,
    Remove,
    ReplaceBody,
    SetText,
    WrapFile,
)
from conformance.mutate.sites import Site, primitives_of
from conformance.source.files import SourceFile
from conformance.source.tree import Tree


def edits_at(site: Site, operator: Operator, tree: Tree) -> tuple[Edit, ...]:
    """Nothing where the operator does not fit."""
    try:
        return _outermost(_edits(site, operator, tree))
    except DoesNotFit:
        return ()


def _edits(site: Site, operator: Operator, tree: Tree) -> Iterator[Edit]:
    language = site.server.language
    match operator.edit:
        case SetText() as edit:
            for part in site.parts:
                if operator.kind == "harmless":
                    _require_own_slot(part, edit.field, site.server)
                elif edit.field != "description":  # a shared name would make its owners hide each other
                    _require_unshared_slot(part, edit.field, site.server)
                yield _set_text(part, edit)
        case ExtractConstant(field=field):
            for part in site.parts:
                _require_own_slot(part, field, site.server)
                yield from _extract_constant(part, field, tree)
        case InsertCode(code=code) if language in code:
            for handler in _handlers(site):
                file = tree.at(handler.path)
                if member := _with_fresh_name(code[language].member, file):
                    yield _editor(file).add_member(handler, member)
                if statement := _with_fresh_name(code[language].statement, file):
                    yield _editor(file).prepend_statement(handler, statement)
        case ReplaceBody(code=bodies) if language in bodies:
            for handler in _handlers(site):
                yield _editor(tree.at(handler.path)).replace_body(handler, bodies[language])
        case WrapFile(code=wrappings) if language in wrappings:
            file = tree.at(site.location.path)
            whole = file.span(0, len(file.text))
            yield Edit(whole.start, wrappings[language].before)
            yield Edit(whole.end, wrappings[language].after)
        case Remove() if operator.subject == "dependency":
            declared = site.server.requirement.declared
            for dependency in () if isinstance(declared, Unknown) else declared:
                yield deletion(tree.at(dependency.location.path), dependency.location)
        case Remove():
            for primitive in _primitives(site):
                yield _editor(tree.at(primitive.declaration.path)).remove_declaration(primitive.declaration)


def _outermost(edits: Iterable[Edit]) -> tuple[Edit, ...]:
    """Primitives may share a declaration, and one handler may be written inside another."""
    distinct = list(dict.fromkeys(edits))
    replaced = [edit.span for edit in distinct if edit.span.start != edit.span.end]
    return tuple(
        edit
        for edit in distinct
        if not any(
            span != edit.span and span.contains(edit.span) and span.start != edit.span for span in replaced
        )
    )


def _editor(file: SourceFile) -> Editor:
    editor = editor_for(file)
    if editor is None:
        raise DoesNotFit
    return editor


def _primitives(site: Site) -> list[Primitive]:
    return [part for part in site.parts if isinstance(part, Primitive)]


def _handlers(site: Site) -> list[Span]:
    return [primitive.handler.location for primitive in _primitives(site) if primitive.handler]


def _field(part: Primitive | Argument, field: Field) -> tuple[Text, Slot | None]:
    if field == "description":
        return part.description, part.description_slot
    if field == "name" and isinstance(part, Primitive):
        return part.name, part.name_slot
    if field == "uri" and isinstance(part, Resource):
        return part.uri, part.uri_slot
    return None, None


def _known(part: Primitive | Argument, field: Field) -> tuple[str, Slot]:
    text, slot = _field(part, field)
    if slot is None or isinstance(text, Unknown):
        raise DoesNotFit
    return text or "", slot


def _require_unshared_slot(part: Primitive | Argument, field: Field, server: Server) -> None:
    _, slot = _known(part, field)
    if any(other is not part and _field(other, field)[1] == slot for other in primitives_of(server)):
        raise DoesNotFit


def _require_own_slot(part: Primitive | Argument, field: Field, server: Server) -> None:
    """Other code may read a value that is written away from its declaration, such as a constant."""
    _require_unshared_slot(part, field, server)
    if not isinstance(part, Primitive) or not part.declaration.contains(_known(part, field)[1].span):
        raise DoesNotFit


def _set_text(part: Primitive | Argument, edit: SetText) -> Edit:
    old, slot = _known(part, edit.field)
    if edit.pattern is None:
        new = _fill(edit.value, old)
    else:
        new = re.sub(edit.pattern, lambda match: _fill(edit.value, match[0]), old, count=1)
    if new == old:
        raise DoesNotFit
    if slot.form != "prose":
        return slot.write(_literal(new))
    if re.search(r"""["'\\\n]""", new):  # it could end the docstring, or its entry
        raise DoesNotFit
    return slot.write(new)


def _fill(value: str, text: str) -> str:
    pascal = "".join(word[:1].upper() + word[1:] for word in re.split(r"[\W_]+", text))
    return Template(value).substitute(text=text, pascal=pascal, camel=pascal[:1].lower() + pascal[1:])


def _literal(text: str) -> str:
    """A JSON string means the same in Java and in Python."""
    return json.dumps(text, ensure_ascii=False)


def _extract_constant(part: Primitive | Argument, field: Field, tree: Tree) -> Iterator[Edit]:
    text, slot = _known(part, field)
    if slot.form not in ("literal", "absent") or not text:
        raise DoesNotFit
    file = tree.at(slot.span.path)
    name = _with_fresh_name(f"${{FRESH}}_{field.upper()}", file)
    editor = _editor(file)
    yield editor.add_member(slot.span, editor.constant(name, _literal(text)))
    yield slot.write(name)


def _with_fresh_name(code: str, file: SourceFile) -> str:
    used = file.text.lower()
    fresh = next(name for number in count() if (name := f"mutant{number or ''}") not in used)
    return Template(code).substitute(fresh=fresh, FRESH=fresh.upper())
