"""Tells when two servers are the same apart from names, comments and layout, and when they nearly are."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from conformance.checking.wording import Lang
from conformance.grade.flags import flag
from conformance.grade.results import Submission
from conformance.languages import language_of
from conformance.languages.tokens import Token
from conformance.model.facts import Server
from conformance.source.files import SourceFile


class Fingerprint(Struct, frozen=True):
    shape: str  # a digest of everything but the names
    names: tuple[str, ...]  # in the order of the code
    chosen: frozenset[str]  # the names that the author was free to choose

    def matches(self, other: "Fingerprint") -> bool:
        """Calling another function of a library is no renaming."""
        return self.shape == other.shape and all(
            mine == theirs or (mine in self.chosen and theirs in other.chosen)
            for mine, theirs in zip(self.names, other.names, strict=True)
        )


def tokens_of(file: SourceFile) -> list[Token]:
    language = language_of(file.name)
    return list(language.tokens(file)) if language and language.tokens else []


def fingerprint(server: Server, files: Iterable[SourceFile]) -> Fingerprint | None:
    """None where there is no code to compare. Descriptions count, even where they look like comments."""
    code = {file.name: tokens for file in files if (tokens := tokens_of(file))}
    if not code:
        return None
    chosen = {token.text for tokens in code.values() for token in tokens if token.declares}
    chosen.update(step for name in code for step in PurePosixPath(name).with_suffix("").parts)
    ordered = sorted(code.values(), key=lambda it: (_shape(it), [t.text for t in it if t.text not in chosen]))
    texts = (each.description for each in server.primitives)
    described = sorted(text.split() for text in texts if isinstance(text, str))
    digest = hashlib.sha256(ascii((described, *map(_shape, ordered))).encode()).hexdigest()
    names = tuple(token.text for tokens in ordered for token in tokens if token.is_name)
    return Fingerprint(digest, names, frozenset(chosen))


def _shape(tokens: Sequence[Token]) -> list[str]:
    return ["" if token.is_name else token.text for token in tokens]


def token_triples(files: Iterable[SourceFile]) -> Counter[tuple[str, ...]]:
    """A small edit changes few of these, wherever it is made."""
    words = ([token.text for token in tokens_of(file)] for file in files)
    return Counter(triple for each in words for triple in zip(each, each[1:], each[2:], strict=False))


def with_copies_flagged(
    submissions: Sequence[Submission], prints: Mapping[str, Fingerprint], lang: Lang
) -> tuple[Submission, ...]:
    """`prints` is by the submission's name."""

    def flagged(entry: Submission) -> Submission:
        own = prints.get(entry.name)
        same = [name for name, other in prints.items() if own and name != entry.name and own.matches(other)]
        return replace(entry, flags=(*entry.flags, flag("copy", lang, *same))) if same else entry

    return tuple(map(flagged, submissions))
