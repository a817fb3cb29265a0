"""Changes of wording."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from conformance.contract.changes import Difference
from conformance.model.facts import Unknown

_CONTEXT = 4  # words on each side of a change


def reworded(field: str, old: object, new: object, path: tuple[str, ...] = ()) -> Iterator[Difference]:
    """Indentation and line breaks are no change."""
    if isinstance(old, Unknown) or isinstance(new, Unknown):
        yield Difference("unknown", f"its {field} is not known", path)
        return
    before, after = str(old or ""), str(new or "")
    if before.split() != after.split():
        yield Difference("wording", f"{field}: {word_diff(before, after)}", path, (before, after))


def word_diff(old: str, new: str) -> str:
    """In git's notation: [-removed-] {+added+}."""
    before, after = old.split(), new.split()
    shown: list[str] = []
    for tag, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        gone, come = before[start:end], after[new_start:new_end]
        if tag == "equal":
            head = gone[:_CONTEXT] if shown else []
            tail = gone[-_CONTEXT:] if (end, new_end) != (len(before), len(after)) else []
            shown += gone if len(gone) <= len(head) + len(tail) + 1 else [*head, "…", *tail]
        else:
            shown += [f"[-{' '.join(gone)}-]"] * bool(gone) + [f"{{+{' '.join(come)}+}}"] * bool(come)
    return " ".join(shown)
