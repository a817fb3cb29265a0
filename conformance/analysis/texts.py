"""How a text or a path begins, as far as the sources say."""

from itertools import islice

from msgspec import Struct

from conformance.analysis.values import Flow, Held
from conformance.model.origins import Constant, Joined
from conformance.model.regexes import regex

_ROOTED = regex(r"[/\\]|[A-Za-z]:")
_MAX_OPENINGS = 64
_MAX_DEPTH = 12
_MAX_LENGTH = 1_000


class Opening(Struct, frozen=True):
    text: str
    is_whole: bool  # nothing follows it


_UNKNOWN = Opening("", False)


class Openings:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self._known: dict[tuple[Held, int], list[Opening]] = {}

    def of(self, held: Held, depth: int = 0) -> list[Opening]:
        """One for each thing that the value may be."""
        if depth > _MAX_DEPTH:
            return [_UNKNOWN]
        if (held, depth) not in self._known:
            found = (it for source in self._flow.sources(held) for it in self._of_source(source, depth))
            self._known[held, depth] = _rooted_first(list(dict.fromkeys(found))) or [_UNKNOWN]
        return self._known[held, depth]

    def _of_source(self, source: Held, depth: int) -> list[Opening]:
        match source.origin:
            case Constant(str(text)):
                return [Opening(text[:_MAX_LENGTH], len(text) <= _MAX_LENGTH)]
            case Joined((first, *rest), as_path):
                found = self.of(source.beside(first), depth + 1)
                for part in rest:
                    if not as_path and not any(each.is_whole for each in found):
                        break
                    tails = self.of(source.beside(part), depth + 1)
                    joined = (_joined(head, tail, as_path) for head in found for tail in tails)
                    found = _rooted_first(list(dict.fromkeys(joined)))
                return found
        return [_UNKNOWN]


def _joined(head: Opening, tail: Opening, as_path: bool) -> Opening:
    if as_path and _ROOTED.match(tail.text):
        return tail
    if not head.is_whole:
        return head
    separator = "/" if as_path and head.text and not head.text.endswith(("/", "\\")) else ""
    text = head.text + separator + tail.text
    return Opening(text[:_MAX_LENGTH], tail.is_whole and len(text) <= _MAX_LENGTH)


def _rooted_first(openings: list[Opening]) -> list[Opening]:
    """Of very many, those that say where a path leads are kept."""
    return list(islice(sorted(openings, key=lambda it: (not _ROOTED.match(it.text), it.text)), _MAX_OPENINGS))
