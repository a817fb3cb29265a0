"""Renames handlers and classes, where nothing that uses them would be left behind."""

from collections.abc import Iterator

from conformance.edit.editor import DoesNotFit
from conformance.model.facts import Primitive
from conformance.model.spans import Edit
from conformance.mutation.operators import RenameClass, RenameHandler
from conformance.mutation.sites import Site
from conformance.mutation.survey import Survey
from conformance.mutation.text_edits import as_written, fill, literal


def rename_handler(primitive: Primitive, edit: RenameHandler, survey: Survey) -> Iterator[Edit]:
    handler = primitive.handler
    if handler is None or len(survey.with_handler(primitive)) > 1:
        raise DoesNotFit
    public, slot = as_written(primitive, "name", survey)
    old = survey.tree.at(handler.location.path).excerpt(handler.location)
    new = fill(edit.value, public, primitive.name)
    if not new.isidentifier() or new == public:
        raise DoesNotFit
    if edit.public_name == "kept":
        if primitive.description == old:  # Spring serves the method's name for want of a description
            raise DoesNotFit
        if primitive.named_after_handler:
            yield slot.write(literal(public))
    elif not primitive.named_after_handler:
        marks_handler = (
            survey.tree.at(primitive.declaration.path).excerpt(primitive.declaration).startswith("@")
        )
        if not marks_handler or not primitive.declaration.contains(slot.span):
            raise DoesNotFit
        yield survey.editor(slot.span.path).remove_attribute(slot.span)
    if new != old:
        looked_up = survey.quoted[old] > (slot.form == "literal" and public == old)
        if looked_up or _mentions(new, survey) or not is_only_defined(primitive, old, survey):
            raise DoesNotFit
        yield survey.editor(handler.location.path).rename_function(handler.location, new)


def _mentions(name: str, survey: Survey) -> int:
    return sum(len(survey.editor(file.path).mentions(name)) for file in survey.files_with(name))


def is_only_defined(primitive: Primitive, name: str, survey: Survey) -> bool:
    return (
        survey.tree.at(primitive.declaration.path).excerpt(primitive.declaration).startswith("@")
        and _mentions(name, survey) == 1
    )


def rename_class(site: Site, edit: RenameClass, survey: Survey) -> Iterator[Edit]:
    """A manifest or a string that names the class would lose it."""
    old, home = site.label, survey.tree.at(site.location.path)
    new = fill(edit.value, old, old, unique=site.letters)
    is_class = survey.editor(home.path).is_class(old, site.location)
    if not is_class or not new.isidentifier() or survey.files_with(new) or survey.quoted[old]:
        raise DoesNotFit
    for file in survey.files_with(old):
        yield from survey.editor(file.path).rename_class(old, new, home)
