"""Tells a description that says nothing from one that says something.

A text is accused only when every one of its words is accounted for: one unlisted word is information.
"""

import unicodedata
from functools import cache, lru_cache
from itertools import chain

from conformance.checking.columns import columns
from conformance.model.regexes import regex
from conformance.source.records import Record

# It starts with the capital, since a pattern that starts by looking back is tried at every character.
_CAMEL_HUMP = regex(r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]{2}))")
_WORD = regex(r"[^\W_]+")
_SENTENCE_END = regex(r"(?<=[.!?;])\s+|\n")
# `TODO:`, `TODO(ann)` and `[TODO] ...`, but neither `todo-list` nor `todo(s)`.
_LABELLED = regex(r"\W*[^\W_]+(?:\s*[:\]!]|\((?!s\))|\s+[-\u2013\u2014]\s)")
_ONLY_DOTS = regex(r"[\s.…?!_#*-]+")
_STUB_FIELD = regex(
    r"\s*(?::(?:param \w+|returns?):(?: Description)?"
    r"|(?:[^\n]{0,80}: )?(?:_(?:summary|description)_|\[(?:summary|description)\])\.?)\s*"
)
_TYPE_FIELD = regex(r"\s*(?::(?:type \w+|rtype):|(?:Args|Returns|Raises):\s*$|Defaults to )")

Words = tuple[str, ...]


class Vocabulary(Record, frozen=True, cache_hash=True):
    """Case and accents do not count."""

    markers: Words = ()  # TODO: ordinary words too, so they count only as the label of a note
    chores: Words = ()  # what such a note asks for: describe, fill
    placeholders: Words = ()  # phrases that stand in for a text
    dummy_openings: Words = ()  # whatever follows them is dummy text too
    dummy_endings: Words = ()  # chores that make a placeholder even of the name: "find_service goes here"
    filler: Words = ()
    stop_words: Words = ()
    leading_labels: Words = ()  # labels that never qualify the next word: "Paramètre name"
    owners: Words = ()  # what an argument belongs to: tool, function
    owner_links: Words = ()  # lead to one, as stop words do: passed, required
    demonstratives: Words = ()  # show that the owner is the text's own: this
    translations: tuple[tuple[str, str], ...] = ()  # a word says no more in another language


@lru_cache(maxsize=8192)
def words(text: str) -> Words:
    if text.isascii() and text.isalpha() and text.islower():  # as most entries of a vocabulary are
        return (text,)
    plain = text
    if not text.isascii():
        plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not "\u0300" <= c <= "\u036f")
    return tuple(_WORD.findall(_CAMEL_HUMP.sub(lambda hump: f" {hump[0]}", plain).casefold()))


def sentences_of(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]


@cache
def _phrases(entries: Words) -> tuple[str, ...]:
    """Longest first, with a space at both ends so that they match whole words."""
    return tuple(sorted((f" {' '.join(words(entry))} " for entry in entries), key=len, reverse=True))


@cache
def _word_set(*lists: Words) -> frozenset[str]:
    return frozenset(word for entries in lists for entry in entries for word in words(entry))


@lru_cache(maxsize=4096)  # every mutant has the same texts but one
def triviality(
    text: str, names: Words, vocabulary: Vocabulary, labels: Words, min_columns: int
) -> str | None:
    """The way in which the text is trivial, if it is. `labels` say what its owner is: tool, function."""
    if not any(map(columns, text.split())):
        return "blank"
    sentences = sentences_of(text)
    opening = f" {' '.join(_words_in(sentences))} "
    if _ONLY_DOTS.fullmatch(text) or opening.startswith(_phrases(vocabulary.dummy_openings)):
        return "placeholder"
    written = _without_stub_fields(sentences)
    kept = [sentence for sentence in written if not _is_placeholder(sentence, names, vocabulary, labels)]
    rest = " ".join(" ".join(kept).split())
    fault = _emptiness(_words_in(kept), names, vocabulary, labels)
    if fault is None and _is_narrower(rest, min_columns):
        fault = "short"
    return "placeholder" if (fault or not kept) and len(kept) < len(sentences) else fault


def _is_narrower(text: str, least: int) -> bool:
    """The start of a long text is enough to tell."""
    return columns(text[: 2 * least]) < least and columns(text) < least


def _words_in(sentences: list[str]) -> Words:
    return tuple(chain.from_iterable(map(words, sentences)))


def _without_stub_fields(lines: list[str]) -> list[str]:
    """An editor's generated docstring lists the signature, which says nothing until it is filled in."""
    if not any(map(_STUB_FIELD.fullmatch, lines)):
        return lines
    return [line for line in lines if not (_STUB_FIELD.fullmatch(line) or _TYPE_FIELD.match(line))]


def _is_placeholder(sentence: str, names: Words, vocabulary: Vocabulary, labels: Words) -> bool:
    said = words(sentence)
    if not said:
        return False
    if said[0] in _word_set(vocabulary.markers):
        if len(said) == 1 or said[1] in _word_set(vocabulary.chores):
            return True
        # In lower case it may be the owner's own name, or the first of several values explained.
        ordinary = said[0] in _word_set(names) or sentence.count(":") > 1
        if _LABELLED.match(sentence) and (said[0].upper() in sentence or not ordinary):
            return True
    idle = _word_set(vocabulary.stop_words, vocabulary.filler, vocabulary.chores, labels)
    line = rest = f" {' '.join(said)} "
    if line.endswith(_phrases(vocabulary.dummy_endings)):
        return (idle | _word_set(names)).issuperset(said)
    if not _word_set(vocabulary.placeholders).issuperset(set(said) - idle):
        return False
    for phrase in _phrases(vocabulary.placeholders):
        while phrase in rest:
            rest = rest.replace(phrase, " ")
    return rest != line and idle.issuperset(rest.split())


def _emptiness(said: Words, names: Words, vocabulary: Vocabulary, labels: Words) -> str | None:
    if not said:  # symbols alone can inform: `+ - * /`
        return None
    stop_words = _word_set(vocabulary.stop_words)
    unlabelled = _without_label(said, _word_set(labels), vocabulary)
    content = [word for word in unlabelled if word not in stop_words]
    if content and any(_repeats(content, words(name), vocabulary) for name in names):
        return "name"
    letters = "".join(said)
    held_key = len(letters) > 4 and letters.isalpha() and len(set(letters)) == 1
    if held_key or _word_set(vocabulary.stop_words, vocabulary.filler, labels).issuperset(said):
        return "filler"
    return _emptiness_before_owner(said, names, vocabulary, labels)


def _emptiness_before_owner(said: Words, names: Words, vocabulary: Vocabulary, labels: Words) -> str | None:
    """Sees through the end of "The name parameter for this tool".

    "The name of the tool" has no label, and "A parameter of the function" may speak of another function.
    """
    if said[-1] not in _word_set(vocabulary.owners):
        return None
    links = _word_set(vocabulary.stop_words, vocabulary.owner_links, vocabulary.demonstratives)
    start = said[:-1]
    while start and start[-1] in links:
        start = start[:-1]
    between, own_labels = said[len(start) : -1], _word_set(labels)
    if not between or own_labels.isdisjoint(start) or start[-1] in _word_set(vocabulary.owners):
        return None
    if _word_set(vocabulary.demonstratives).isdisjoint(between) and (links | own_labels).issuperset(start):
        return None
    return _emptiness(start, names, vocabulary, labels)


def _without_label(said: Words, labels: frozenset[str], vocabulary: Vocabulary) -> Words:
    """Drops the label of "Tool to find", "This tool finds" and "The name parameter".

    In "Parameter name" and "Name of the parameter" the same word is information.
    """
    if len(said) < 2:
        return said
    stop_words = _word_set(vocabulary.stop_words)
    if said[-1] in labels and said[-2] not in stop_words:
        return said[:-1]
    first = next((rank for rank, word in enumerate(said) if word not in stop_words), 0)
    rest = said[first + 1 :]
    if said[first] in labels and (
        len(rest) > 1 or (rest and said[first] in _word_set(vocabulary.leading_labels))
    ):
        return rest
    return said


def _repeats(content: list[str], name: Words, vocabulary: Vocabulary) -> bool:
    stems = {stem for word in name for stem in _stems(word)}
    stems.update(*[pair for pair in _translations(vocabulary) if not pair.isdisjoint(stems)])
    return "".join(content) == "".join(name) or all(_stems(word) & stems for word in content)


@cache
def _translations(vocabulary: Vocabulary) -> list[frozenset[str]]:
    return [_word_set(pair) for pair in vocabulary.translations]


def _stems(word: str) -> set[str]:
    """Sees through plurals and third persons."""
    endings = (("s", ""), ("es", ""), ("ies", "y"))
    stems = {
        word[: -len(old)] + new for old, new in endings if word.endswith(old) and len(word) > len(old) + 1
    }
    return {word, *stems}
