"""Says which mutants may share a copy, and writes that copy."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress

from msgspec import Struct

from conformance.edit.editor import FRESH_WORD, DoesNotFit, fresh_name
from conformance.model.facts import Primitive
from conformance.model.spans import Edit, Span
from conformance.mutation import operators as kinds
from conformance.mutation.arguments import signature_of
from conformance.mutation.sites import Site
from conformance.mutation.survey import Survey
from conformance.mutation.text_edits import as_written, sibling_of
from conformance.source.tree import Tree

# These change the ranks of other subjects, or hide what other edits do.
_NEVER_SHARED = (kinds.Remove, kinds.RemoveArgument, kinds.WrapFile)
_ONE_ARGUMENT = (kinds.SetText, kinds.RemoveDescription)


class Reach(Struct, frozen=True):
    """What a mutant needs for itself in a shared copy."""

    keys: tuple[str, ...] = ()  # of subjects; with none, it is tried alone
    distant_field: str = ""  # that it rewrites where other code may use the text too, as in a constant


def reach(site: Site, operator: kinds.Operator, edits: Sequence[Edit], survey: Survey) -> Reach:
    if operator.breaks_syntax and operator.subject == "file":
        return Reach(() if site.location.path == site.server.location.path else (site.subject.key,))
    if any(isinstance(step, _NEVER_SHARED) for step in operator.steps) or survey.spells_fresh_name(operator):
        return Reach()
    if operator.subject in ("import", "class"):
        return Reach((f"file:{site.location.path}:{site.label}",) if operator.kind == "harmless" else ())
    if len(site.parts) != 1 or site.subject.kind in ("server", "required"):
        return Reach()
    (part,) = site.parts
    owner = survey.owner(part)
    needed = {survey.key(each) for each in _edited_primitives(owner, operator, edits, survey)}
    field, edit = "", operator.edit
    if len(needed) == 1:
        is_one_argument = part is not owner and all(isinstance(it, _ONE_ARGUMENT) for it in operator.steps)
        needed = {site.subject.key} if is_one_argument else needed
    elif isinstance(edit, kinds.SetText) and not operator.also:
        slot = as_written(part, edit.field, survey)[1]
        if all(each.span == slot.span or _only_adds(each, operator) for each in edits):
            needed, field = set(survey.keys_by_slot[slot.span]), edit.field
    if needed and takes_sibling(operator):
        needed.add(survey.key(sibling_of(part, survey)[0]))
    return Reach(tuple(sorted(needed)), field)


def _edited_primitives(
    owner: Primitive, operator: kinds.Operator, edits: Sequence[Edit], survey: Survey
) -> list[Primitive]:
    """The owner, and those that have the same declaration or handler where that is edited.

    None if an edit changes text elsewhere: a constant or a model may serve any subject.
    """
    declared = (owner.declaration, survey.with_declaration(owner))
    handled = [(span, survey.with_handler(owner)) for span in _definition(owner, survey)]
    edited = [owner, *(survey.with_handler(owner) if inserts_code(operator) else ())]
    for edit in edits:
        around = [users for span, users in (declared, *handled) if span.contains(edit.span)]
        if around:
            fewest = min(around, key=len)
            edited += fewest
        elif not _only_adds(edit, operator):
            return []
    return edited


def takes_sibling(operator: kinds.Operator) -> bool:
    return any(isinstance(step, kinds.SetText) and step.takes_sibling for step in operator.steps)


def inserts_code(operator: kinds.Operator) -> bool:
    return any(isinstance(step, kinds.InsertCode) for step in operator.steps)


def _only_adds(edit: Edit, operator: kinds.Operator) -> bool:
    """A helper, a constant or an import, which no other subject uses."""
    return edit.span == edit.span.start and (inserts_code(operator) or FRESH_WORD in edit.text.lower())


def _definition(primitive: Primitive, survey: Survey) -> list[Span]:
    with suppress(DoesNotFit):
        return [signature_of(primitive, survey).extent]
    return []


class SharedCopy:
    """The edits of several mutants, made at once. Raises DoesNotFit if two of them want the same text."""

    def __init__(self, tree: Tree, members: Sequence[Sequence[Edit]]) -> None:
        authors: dict[Edit, int | None] = {}
        for rank, edits in enumerate(members):
            for edit in edits:
                own = _with_own_names(edit, rank, tree)
                authors[own] = None if own in authors else rank  # an import that several need is made once
        try:
            self.tree = tree.edited(authors)
        except ValueError:
            raise DoesNotFit from None
        self._written: dict[tuple[str, int], list[tuple[Span, int]]] = defaultdict(list)
        growth: dict[str, int] = defaultdict(int)
        for edit in sorted(authors, key=lambda edit: edit.span):
            path = edit.span.path
            start, end = tree.at(path).offsets(edit.span)
            span = self.tree.at(path).span(start + growth[path], start + growth[path] + len(edit.text))
            growth[path] += len(edit.text) - (end - start)
            if (author := authors[edit]) is not None:
                for line in range(span.line, span.end_line + 1):
                    self._written[path, line].append((span, author))

    def authors(self, places: Iterable[Span]) -> set[int]:
        """The ranks of the members that wrote the text where these places start."""
        return {
            author
            for place in places
            for span, author in self._written.get((place.path, place.line), ())
            if span.start <= place.start < span.end
        }


def _with_own_names(edit: Edit, rank: int, tree: Tree) -> Edit:
    """Each member numbers the names that it makes up, so that none uses another's helper or constant."""
    fresh = fresh_name(tree.at(edit.span.path))
    return Edit(edit.span, re.sub(f"{fresh}|{fresh.upper()}", rf"\g<0>{rank}0", edit.text))
