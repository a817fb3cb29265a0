"""Edits to a tool's annotations and schemas."""

import copy
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from conformance.edit.editor import DoesNotFit
from conformance.edit.handlers import Listing
from conformance.model.facts import Data, Primitive, Server, Tool, Unknown
from conformance.model.spans import Edit
from conformance.mutation import operators as kinds
from conformance.mutation.arguments import chosen_argument, chosen_parameter, own_description
from conformance.mutation.survey import Survey
from conformance.mutation.text_edits import Part


def edit_listing(
    part: Part, edit: kinds.ListingEdit, server: Server, survey: Survey, *, harmless: bool
) -> Iterator[Edit]:
    tool, listing = _listing(survey.owner(part), server, survey, harmless=harmless)
    match edit:
        case kinds.SetAnnotations():
            written = _written_annotations(tool)
            if (changed := written | edit.values) != written:
                yield listing.write_annotations(changed)
        case kinds.RemoveAnnotations():
            written = _written_annotations(tool)
            kept = {key: value for key, value in written.items() if edit.keys and key not in edit.keys}
            if kept != written:
                yield listing.write_annotations(kept)
        case kinds.SetOutputSchema():
            yield listing.set_output_schema(edit.value)
        case kinds.RemoveOutputSchema() if isinstance(tool.output_schema, dict | Unknown):
            yield listing.remove_output_schema()
        case kinds.SetInputSchema():
            path = [chosen_argument(part) if step == "$argument" else step for step in edit.path]
            place, schema = listing.input_schema()
            if (changed := _with_value(schema, path, edit.value)) != schema:
                yield Edit(place, listing.schema_literal(changed))
        case kinds.ExtendArgumentSchema():
            yield from _extend_schema(part, edit.value, listing, survey)


def _listing(tool: Primitive, server: Server, survey: Survey, *, harmless: bool) -> tuple[Tool, Listing]:
    """A declaration that several tools share would change them all."""
    if not isinstance(tool, Tool) or len(survey.with_declaration(tool)) > 1:
        raise DoesNotFit
    return tool, survey.editor((tool.options or tool.declaration).path).listing(
        tool, server, harmless=harmless
    )


def _written_annotations(tool: Tool) -> Data:
    """Without the defaults that the framework adds."""
    served = tool.annotations
    if isinstance(served, Unknown) or any(isinstance(value, Unknown) for value in served.values()):
        raise DoesNotFit
    if "annotations" not in tool.places:
        if any(it.startswith("annotations.") for it in tool.places):
            raise DoesNotFit  # they are assigned afterwards, over whatever the declaration says
        return {}
    return {key: value for key, value in served.items() if f"annotations.{key}" in tool.places} or served


def _extend_schema(part: Part, fragment: Data, listing: Listing, survey: Survey) -> list[Edit]:
    with suppress(DoesNotFit):
        place, schema = listing.input_schema()
        for key, value in fragment.items():
            schema = _with_value(schema, ["properties", chosen_argument(part), key], value)
        return [Edit(place, listing.schema_literal(schema))]
    if edits := listing.extend_property(chosen_argument(part), fragment):
        return edits
    signature, name = chosen_parameter(part, survey)
    return signature.extend_schema(name, fragment, own_description(part, survey))


def _with_value(schema: Any, path: list[str], value: Any) -> Any:
    """A copy. None removes the entry; all that leads to the entry must be there."""
    if not path:
        return value
    if not isinstance(schema, dict) or (path[1:] and path[0] not in schema):
        raise DoesNotFit
    changed = copy.copy(schema)
    changed[path[0]] = _with_value(schema.get(path[0]), path[1:], value)
    if changed[path[0]] is None:
        del changed[path[0]]
    return changed
