"""Says which mutants may share a copy, and writes that copy."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress

from conformance.edit.editor import DoesNotFit, fresh_name
from conformance.model.facts import Primitive
from conformance.model.spans import Edit, Span
from conformance.mutation import operators as kinds
from conformance.mutation.arguments import signature_of
from conformance.mutation.sites import Site
from conformance.mutation.survey import Survey
from conformance.mutation.text_edits import sibling_of, takes_sibling
from conformance.source.tree import Tree

# These change the ranks of other subjects, or hide what other edits do.
_NEVER_SHARED = (kinds.Remove, kinds.RemoveArgument, kinds.WrapFile, kinds.RenameClass)
_ONE_ARGUMENT = (kinds.SetText, kinds.RemoveDescription)


def reach(site: Site, operator: kinds.Operator, edits: Sequence[Edit], survey: Survey) -> tuple[str, ...]:
    """The keys of what the mutant needs for itself in a shared copy. With none, it is tried alone."""
    steps = (operator.edit, *operator.also)
    if any(isinstance(step, _NEVER_SHARED) for step in steps) or survey.spells_fresh_name(operator):
        return ()
    if operator.subject == "import":
        return (site.subject.key,) if operator.kind == "harmless" else ()
    if len(site.parts) != 1 or site.subject.kind in ("server", "required"):
        return ()
    (part,) = site.parts
    owner = survey.owner(part)
    has_own_handler = owner.handler is not None and survey.handlers[owner.handler.location] == 1
    has_own_declaration = survey.declarations[owner.declaration] == 1
    if not has_own_handler and (inserts_code(operator) or not has_own_declaration):
        return ()
    # A wrapper's registering call, or a constant or a model written elsewhere, may serve others too.
    own = [owner.declaration] if has_own_declaration else []
    own += _definition(owner, survey) if has_own_handler else ()
    outside = [edit for edit in edits if not any(span.contains(edit.span) for span in own)]
    adds_members = inserts_code(operator) or any(map(_adds_constant, steps))
    if outside and not (adds_members and all(edit.span == edit.span.start for edit in outside)):
        return ()
    if part is not owner and all(isinstance(step, _ONE_ARGUMENT) for step in steps):
        return (site.subject.key,)
    siblings = [sibling_of(part, survey)[0] for step in steps if takes_sibling(step)]
    return tuple(survey.key(each) for each in (owner, *siblings))


def inserts_code(operator: kinds.Operator) -> bool:
    return any(isinstance(step, kinds.InsertCode) for step in (operator.edit, *operator.also))


def _adds_constant(step: kinds.EditKind) -> bool:
    return isinstance(step, kinds.ExtractConstant) or (
        isinstance(step, kinds.SetText) and step.written == "constant"
    )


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
