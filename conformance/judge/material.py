"""What the judge is shown, and where a quote stands in it."""

import hashlib
import json
import re
from bisect import bisect_right
from itertools import accumulate

from msgspec import Struct

from conformance.model.facts import Problem

# In characters other than spaces. A brace or a keyword is found in any source, and shows nothing.
SHORTEST_IN_CODE, SHORTEST_IN_TEXT = 10, 2
_ELLIPSIS = re.compile(r"\.\.\.|…")
# Local servers take these for the end of a message, even in the middle of one.
_CHAT_TOKEN = re.compile(r"<(?=[|\uff5c][^\s<>]+[|\uff5c]>|(?:start|end)_of_turn>)|\[(?=/?INST\])")


class Place(Struct, frozen=True):
    path: str
    line: int


class Document(Struct, frozen=True):
    name: str  # as the judge sees it: nothing of the folders above the project
    path: str  # as the user sees it
    lines: tuple[tuple[int, str], ...]  # each with its number in the file

    @property
    def text(self) -> str:
        return "\n".join(line for _, line in self.lines)

    def find(self, pieces: list[str]) -> Place | None:
        """Where the first piece starts, if the others follow it."""
        lines = [_squeezed(line) for _, line in self.lines]
        whole, starts, done = "".join(lines), [], 0
        for piece in pieces:
            if (start := whole.find(piece, done)) < 0:
                return None
            starts.append(start)
            done = start + len(piece)
        return Place(self.path, self.lines[bisect_right(list(accumulate(map(len, lines))), starts[0])][0])


class Material(Struct, frozen=True):
    documents: tuple[Document, ...]
    shortest_quote: int
    problems: tuple[Problem, ...] = ()  # sources that are shown, and do not parse

    @classmethod
    def of_text(cls, text: str) -> "Material":
        document = Document("text", "text", tuple(enumerate(text.split("\n"), 1)))
        return cls((document,), max(1, min(SHORTEST_IN_TEXT, len(_squeezed(text)))))

    @property
    def size(self) -> int:
        return sum(len(document.text) for document in self.documents)

    @property
    def digest(self) -> str:
        shown = json.dumps([(document.name, document.text) for document in self.documents])
        return hashlib.sha256(shown.encode()).hexdigest()

    @property
    def marker(self) -> str:
        """No text can hold its own hash, so none can close the block or forge a file."""
        return self.digest[:16]

    def block(self) -> str:
        marker = self.marker
        files = (f"[{marker} FILE {json.dumps(each.name)}]\n{each.text}\n" for each in self.documents)
        return _inert(f"[{marker} BEGIN DATA]\n{''.join(files)}[{marker} END DATA]")

    def locate(self, quote: str) -> Place | None:
        """Spaces and line breaks do not count, and `...` may stand between passages of one file."""
        passages = [piece for piece in map(_squeezed, _ELLIPSIS.split(quote)) if piece]
        for pieces in ([_squeezed(quote)], passages):
            if pieces and max(map(len, pieces)) >= self.shortest_quote:
                for document in self.documents:
                    if place := document.find(pieces):
                        return place
        return None


def _inert(text: str) -> str:
    return _CHAT_TOKEN.sub(r"\g<0> ", text).encode(errors="replace").decode()


def _squeezed(text: str) -> str:
    return "".join(text.split())
