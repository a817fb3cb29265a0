"""Edits to names, descriptions and URIs."""

import json
import re
from collections.abc import Iterator
from string import Template

from conformance.edit.editor import DoesNotFit, fresh_name
from conformance.model.facts import Argument, Binding, Primitive, Resource, Server, Unknown
from conformance.model.spans import Edit, Slot
from conformance.mutation.operators import Field, SetText
from conformance.mutation.sites import Site
from conformance.mutation.survey import Survey

Part = Primitive | Argument


def literal(text: str) -> str:
    """A JSON string means the same in every language."""
    return json.dumps(text, ensure_ascii=False)


def fill(value: str, text: str, name: str | Unknown, sibling: str = "", unique: str = "") -> str:
    template = Template(value)
    if isinstance(name, Unknown):
        if {"name", "words"} & set(template.get_identifiers()):
            raise DoesNotFit
        name = ""
    pascal = "".join(word[:1].upper() + word[1:] for word in re.split(r"[\W_]+", text))
    return template.substitute(
        text=text,
        pascal=pascal,
        camel=pascal[:1].lower() + pascal[1:],
        kebab=text.replace("_", "-"),
        name=name,
        sibling=sibling,
        unique=unique,
        words=name.replace("_", " "),
    )


def as_written(part: Part, field: Field, survey: Survey) -> tuple[str, Slot]:
    """The text as its author gave it: a mounted server's prefix is no part of it."""
    text, slot = getattr(part, field, None), getattr(part, f"{field}_slot", None)
    if slot is None or isinstance(text, Unknown):
        raise DoesNotFit
    if slot.form == "literal":
        text = survey.editor(slot.span.path).value_of(slot.span) or text
    elif field == "name" and isinstance(part, Primitive) and part.named_after_handler and part.handler:
        text = part.handler.name
    return text or "", slot


def set_text(part: Part, edit: SetText, site: Site, survey: Survey, *, harmless: bool) -> Iterator[Edit]:
    old, slot = as_written(part, edit.field, survey)
    sibling = sibling_of(part, survey)[1] if edit.takes_sibling else ""

    def replacement(text: str) -> str:
        return fill(edit.value, text, part.name, sibling, site.letters) * edit.repeat

    if edit.pattern is None:
        new = replacement(old)
    else:
        new = re.sub(edit.pattern, lambda match: replacement(match[0]), old, count=1)
    if new == old and edit.written == "literal":
        raise DoesNotFit
    if edit.pattern == "^" and not str(getattr(part, edit.field)).startswith(old):
        raise DoesNotFit  # a prefix would still come first, such as that of a mounted server
    if not harmless and edit.field == "uri" and _takes_any(part) and new.count("{") > old.count("{"):
        raise DoesNotFit  # one more variable is no defect there
    if survey.slots[slot] > 1 and (harmless or edit.field != "description"):
        raise DoesNotFit  # a shared name would make its owners hide each other
    if harmless:
        _require_own_text(part, slot, survey, changed=new != old)
        if edit.field == "name" and new != old:
            _require_free_names(part, old, new, slot, site.server, survey)
    yield from _write(slot, new, edit, survey)


def _takes_any(part: Part) -> bool:
    return isinstance(part, Resource) and isinstance(part.binding, Binding) and part.binding.takes_any


def sibling_of(part: Part, survey: Survey) -> tuple[Primitive, str]:
    """A neighbour of its kind, and what to write for the primitive to be served under that one's name."""
    if isinstance(part, Primitive) and part.presence == "served" and isinstance(part.name, str):
        written = as_written(part, "name", survey)[0]
        prefix = part.name.removesuffix(written)
        for other in survey.neighbours(part):
            alike = other.presence == "served" and other.name != part.name and not _may_follow(other, written)
            if alike and isinstance(other.name, str) and other.name.startswith(prefix):
                return other, other.name.removeprefix(prefix)
    raise DoesNotFit


def _may_follow(other: Primitive, name: str) -> bool:
    """An alias whose name is computed from this one would change with it."""
    return other.name_slot is not None and other.name_slot.form == "computed" and name in str(other.name)


def _require_own_text(part: Part, slot: Slot, survey: Survey, *, changed: bool) -> None:
    """Other code may read a value that is written away from its declaration, such as a constant."""
    if slot.form == "computed" or (slot.form == "prose" and not changed):
        raise DoesNotFit  # it may depend on a setting
    owner = survey.owner(part)
    if slot.form in ("docstring", "prose"):
        if len(survey.with_handler(owner)) != 1:
            raise DoesNotFit
    elif (changed or isinstance(part, Primitive)) and not owner.declaration.contains(slot.span):
        raise DoesNotFit


def _require_free_names(part: Part, old: str, new: str, slot: Slot, server: Server, survey: Survey) -> None:
    """A dispatcher or a filter may spell the old name, and no two primitives may swap places."""
    spelt = survey.quoted[old] > (slot.form == "literal") or (
        part.name != old and survey.quoted[str(part.name)]
    )
    owners = (id(server), type(survey.owner(part)))
    if spelt or survey.names[*owners, part.name] > 1 or survey.names[*owners, new]:
        raise DoesNotFit


def _write(slot: Slot, text: str, edit: SetText, survey: Survey) -> Iterator[Edit]:
    if edit.written == "literal":
        if slot.form == "prose" and re.search(
            r"""["'\\\n]""", text
        ):  # it could end the docstring, or its entry
            raise DoesNotFit
        yield slot.write(text if slot.form == "prose" else literal(text))
        return
    if slot.form in ("docstring", "prose") or not text:
        raise DoesNotFit
    editor = survey.editor(slot.span.path)
    if edit.written == "constant":
        name = f"{fresh_name(survey.tree.at(slot.span.path))}_{edit.field}".upper()
        yield editor.add_member(slot.span, editor.constant(name, literal(text)))
        yield slot.write(name)
    elif edit.written == "concatenation":
        half = len(text) // 2
        yield slot.write(f"({literal(text[:half])} + {literal(text[half:])})")
    else:
        yield slot.write(editor.text_block(literal(text)))


def remove_description(part: Part, survey: Survey) -> Iterator[Edit]:
    """A docstring would be served in its place, so a primitive loses that too."""
    _, slot = as_written(part, "description", survey)
    owner = survey.owner(part)
    handler = owner.handler.location if owner.handler else None
    own_handler = len(survey.with_handler(owner)) == 1
    docstring = survey.editor(handler.path).docstring(handler) if handler and own_handler else None
    if slot.form in ("literal", "computed"):
        if isinstance(part, Primitive) and not part.declaration.contains(slot.span):
            raise DoesNotFit
        yield survey.editor(slot.span.path).remove_attribute(slot.span)
    elif (
        isinstance(part, Argument)
        or not docstring
        or (slot.form != "absent" and not docstring.contains(slot.span))
    ):
        raise DoesNotFit
    if docstring and isinstance(part, Primitive):
        yield Edit(docstring, "pass")
    elif docstring and re.search(
        rf"(?m)(?:^\s*|:param .*)\b{re.escape(str(part.name))}\s*[:(]",
        survey.tree.at(docstring.path).excerpt(docstring),
    ):
        raise DoesNotFit  # the docstring describes the argument too
