"""Finds the sentences that most descriptions share, which say nothing of any one subject."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from conformance.checking.kinds.trivial import Words, sentences_of, words
from conformance.model import subjects
from conformance.model.facts import Argument, Primitive, Server

# In a sentence with such a word, the subject's name is a label. In "Add two numbers" it is the meaning.
_SELF_REFERENCES = frozenset({"tool", "outil", "parameter", "parametre", "argument", "template"})
_LONG_SENTENCE = 8  # words


class _Described(Struct, frozen=True):
    key: str
    name: str
    identity: str  # subjects that have the same one may say the same
    sentences: dict[str, Words]  # each with what is compared


def without_padding(server: Server, kind: str) -> dict[str, str]:
    """By the key of each subject that is padded, what is left of its description."""
    if kind == "argument":
        return dict(_of_arguments(server))
    tools = _primitives(subjects.tools(server))
    own = _primitives(subjects.resources(server)) if kind in ("template", "resource") else tools
    shared = {*_shared(tools), *_shared(own)}
    return {it.key: _rest(it, shared) for it in own if not shared.isdisjoint(it.sentences.values())}


def _of_arguments(server: Server) -> Iterator[tuple[str, str]]:
    """One value may go by two names, so a description that is shared whole is seldom padding."""
    arguments = [
        _described(subject.key, it.name, it.name, it.description)
        for subject, it in subjects.arguments(server)
        if isinstance(it, Argument)
    ]
    shared = _shared(arguments)
    for each in arguments:
        if not (padding := [it for it in each.sentences.values() if it in shared]):
            continue
        is_generic = any(
            not _SELF_REFERENCES.isdisjoint(it) or (shared[it] > 2 and len(it) >= _LONG_SENTENCE)
            for it in padding
        )
        if is_generic:
            yield each.key, _rest(each, shared)


def _primitives(declared: Iterable[tuple[subjects.Subject, Primitive]]) -> list[_Described]:
    return [
        _described(subject.key, it.name, it.handler.function if it.handler else subject.key, it.description)
        for subject, it in declared
        if it.listed
    ]


def _described(key: str, name: object, identity: object, text: object) -> _Described:
    called = name if isinstance(name, str) else ""
    sentences = sentences_of(re.sub(r"(?<!\n)\n(?= *[a-z])", " ", text)) if isinstance(text, str) else []
    return _Described(key, called, str(identity), {it: _compared(it, called) for it in sentences})


def _compared(sentence: str, name: str) -> Words:
    said = words(sentence)
    if not name or (_SELF_REFERENCES.isdisjoint(said) and not ("_" in name and name in sentence)):
        return said
    return tuple(f" {' '.join(said)} ".replace(f" {' '.join(words(name))} ", " * ", 1).split())


def _shared(described: list[_Described]) -> dict[Words, int]:
    """Each sentence that most of them have, with how many different subjects those are."""
    holders: dict[Words, list[_Described]] = {}
    for each in described:
        for sentence in filter(None, set(each.sentences.values())):
            holders.setdefault(sentence, []).append(each)
    counts = {
        sentence: min(len({it.name for it in among}), len({it.identity for it in among}))
        for sentence, among in holders.items()
        if 2 * len(among) > len(described)
    }
    return {sentence: count for sentence, count in counts.items() if count > 1}


def _rest(described: _Described, shared: Iterable[Words]) -> str:
    return "\n".join(text for text, compared in described.sentences.items() if compared not in shared)
