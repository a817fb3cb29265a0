"""Pairs the servers of two sides, and then their primitives."""

import re
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path

from conformance.contract.changes import Change, Difference
from conformance.contract.listings import LISTS, Entry, Listing
from conformance.contract.primitives import differences
from conformance.contract.texts import reworded
from conformance.model.spans import Span

_LIKELY = 0.6
_MOST_GUESSES = 2_500
_SIGNS: tuple[Callable[[Listing, Listing], float], ...] = (
    lambda old, new: len(_subjects(old) & _subjects(new)) / (len(_subjects(old) | _subjects(new)) or 1),
    lambda old, new: old.name == new.name,
)


def paired(old: Sequence[Listing], new: Sequence[Listing]) -> Iterator[tuple[Listing | None, Listing | None]]:
    """A server may be renamed or moved, so what it serves identifies it too."""
    scores = [
        (sum(sign(one, other) for sign in _SIGNS), _shared_path(one, other), -rank, -other_rank)
        for rank, one in enumerate(old)
        for other_rank, other in enumerate(new)
    ]
    left, right = dict(enumerate(old)), dict(enumerate(new))
    for score, _, rank, other_rank in sorted(scores, reverse=True):
        if -rank in left and -other_rank in right and (score or len(old) == len(new) == 1):
            yield left.pop(-rank), right.pop(-other_rank)
    yield from ((each, None) for each in left.values())
    yield from ((None, each) for each in right.values())


def _subjects(listing: Listing) -> set[str]:
    return {subject for key, entries in listing.lists.items() for subject in _named(key, entries)}


def _shared_path(old: Listing, new: Listing) -> int:
    return len({*Path(old.location.path).parts} & {*Path(new.location.path).parts})


def server_changes(old: Listing, new: Listing) -> Iterator[Change]:
    server = old.name if new.is_saved and not old.is_saved else new.name
    for subject, location, found in _differences(old, new):
        yield Change(
            server=server,
            subject=subject or server,
            kind=found.kind,
            message=found.message,
            location=location,
            texts=found.texts,
        )


def _differences(old: Listing, new: Listing) -> Iterator[tuple[str, Span, Difference]]:
    whole = []
    for side, listing, other in (("old", old, new), ("new", new, old)):
        gaps = list(listing.gaps)
        for key, (_, noun) in LISTS.items():
            if key not in listing.lists and other.lists.get(key):
                gaps.append(f"the listing does not cover {noun}s")
            elif _has_unnamed(key, listing):
                gaps.append(f"some {noun}s cannot be named")
        whole += [Difference("unknown", f"on the {side} side, {gap}") for gap in gaps]
    if all(len(each.lists) == len(LISTS) for each in (old, new)):  # a reply to tools/list has no instructions
        whole += reworded("instructions", old.instructions, new.instructions)
    yield from (("", new.location, each) for each in whole)
    for key in LISTS:
        if key in old.lists and key in new.lists:
            yield from _list_differences(key, old, new)


def _list_differences(key: str, old: Listing, new: Listing) -> Iterator[tuple[str, Span, Difference]]:
    field, noun = LISTS[key]
    before, after = _named(key, old.lists[key]), _named(key, new.lists[key])
    added = {each[0].fields[field]: each[0] for name, each in after.items() if name not in before}
    may_hide = new.gaps or _has_unnamed(key, new) or (key != "tools" and _has_unnamed("resources", new))
    # The old range of versions may have admitted an SDK that serves no output schemas, as the new one does.
    sdk_drops_outputs = bool(old.sdk and new.sdk and old.sdk != new.sdk) and not any(
        "outputSchema" in each.fields for each in new.lists[key]
    )
    guesses = len(before.keys() - after.keys()) * len(added) <= _MOST_GUESSES
    for name, entries in before.items():
        subject = entries[0].fields[field]
        if name in after:
            yield from _entry_differences(field, entries, after[name], sdk_drops_outputs)
            continue
        heir = _likely_heir(field, entries[0], added) if guesses else None
        place = added[heir].location if heir else new.location
        advice = f"; probably renamed to {heir}" if heir else ""
        if may_hide:
            found = Difference("unknown", f"{noun} not found, but the new side is known only in part{advice}")
        elif all(each.conditional for each in entries):
            found = Difference("unknown", f"{noun} removed, but it was served only under a condition{advice}")
        elif key == "resources" and (template := _template_for(subject, new)):
            found = Difference("unknown", f"{noun} no longer listed, but {template} may answer for it")
        else:
            found = Difference("breaking", f"{noun} removed{advice}")
        yield subject, place, found
    for subject, entry in added.items():
        yield subject, entry.location, Difference("compatible", f"{noun} added")


def _entry_differences(
    field: str, old: list[Entry], new: list[Entry], sdk_drops_outputs: bool
) -> Iterator[tuple[str, Span, Difference]]:
    subject = new[0].fields[field]
    if len(old) > 1 or len(new) > 1:
        yield subject, new[0].location, Difference("unknown", "declared more than once, so not compared")
        return
    if (former := old[0].fields[field]) != subject:
        yield subject, new[0].location, Difference("compatible", f"variables renamed: it was {former}")
    for each in differences(old[0], new[0], sdk_drops_outputs):
        place = new[0].argument_locations.get(each.path[0]) if each.path else None
        yield ".".join([subject, *each.path[:1]]), place or new[0].location, each


def _named(key: str, entries: list[Entry]) -> dict[str, list[Entry]]:
    """A template matches the same URIs, whatever its variables are called."""
    named: dict[str, list[Entry]] = {}
    for each in entries:
        if isinstance(name := each.fields[LISTS[key][0]], str):
            named.setdefault(
                re.sub(r"\{\w+\}", "{}", name) if key == "resourceTemplates" else name, []
            ).append(each)
    return named


def _has_unnamed(key: str, listing: Listing) -> bool:
    return any(not isinstance(each.fields[LISTS[key][0]], str) for each in listing.lists.get(key, ()))


def _template_for(uri: str, listing: Listing) -> str | None:
    for each in listing.lists.get("resourceTemplates", ()):
        template = each.fields["uriTemplate"]
        if isinstance(template, str) and uri.startswith(template.partition("{")[0]):
            return template
    return None


def _likely_heir(field: str, gone: Entry, added: dict[str, Entry]) -> str | None:
    def likeness(name: str) -> float:
        texts = [each.fields.get("description") for each in (gone, added[name])]
        old, new = (text.split() if isinstance(text, str) else [] for text in texts)
        by_text = SequenceMatcher(None, old, new).ratio() if old and new else 0
        by_name = SequenceMatcher(None, gone.fields[field].lower(), name.lower()).ratio()
        same_input = gone.fields.get("inputSchema") == added[name].fields.get("inputSchema")
        return max(by_text, by_name) + 0.2 * (same_input - 0.5)

    best = max(added, key=likeness, default=None)
    return best if best is not None and likeness(best) >= _LIKELY else None
