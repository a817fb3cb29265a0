"""Tells an argument that says who the caller is from one that names somebody to look up.

A name such as `user_id` is no evidence alone. A tool's name is never read: renaming it changes nothing.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from msgspec import Struct

from conformance.checking.kinds.base import Kind, Observation, Scope, unknown_value
from conformance.checking.kinds.trivial import Words, words
from conformance.model import subjects
from conformance.model.facts import Argument, Text, Unknown
from conformance.model.regexes import regex
from conformance.source.records import Record

_SENTENCE_END = regex(r"[.!?;]\s|\n\s*\n")
_CLAUSE_END = regex(r"[,:(]|\s[-\u2013\u2014]\s")
_SAMPLE_VALUE = regex(r"""(?<!\w)(['"`])\S+?\1|\b(?:e\.g\.|such as|example|exemple)[,:]? *\S+""")


class IdentityWords(Record, frozen=True, cache_hash=True):
    """Case, accents and punctuation do not count."""

    people: Words = ()  # user, customer
    keys: Words = ()  # what identifies one: id, email
    realms: Words = ()  # may stand before a key: google, work
    callers: Words = ()  # the caller, in one word
    present: Words = ()  # make one of the people the caller: signed-in
    possessives: Words = ()  # my, your
    holdings: Words = ()  # what only its owner should reach: balance
    third_parties: Words = ()  # show that the person is anybody: given, look up
    fallbacks: Words = ()  # show that the caller is only a default: omitted
    articles: Words = ()  # a, un: before one of the people, they make it anybody
    links: Words = ()  # the, of
    connectors: Words = ()  # may follow an identifier without making it something else: for, who


class _Phrases(Struct, frozen=True):
    """Regular expressions over lower-case words, each followed by one space."""

    identifier: str
    callers_identifier: str
    phrase_end: str
    caller_alone: str
    caller: str
    anybody: str
    third_party: str
    holding: str
    fallback: str
    # A line without one of these cannot match. The long expressions are slow to compile.
    caller_cue: str
    person_cue: str


def _line(text: str) -> str:
    return "".join(f"{word} " for word in words(text))


def _any_of(entries: Words) -> str:
    return f"(?:{'|'.join(filter(None, map(_line, entries))) or '(?!)'})"


@cache
def _phrases(known: IdentityWords) -> _Phrases:
    person, present = _any_of(known.people), _any_of(known.present)
    key = f"(?:{_any_of(known.realms)}?{_any_of(known.keys)})"
    links, mine = f"{_any_of(known.links)}*", _any_of(known.possessives)
    caller = f"(?:{present}+{person}|{person}{present}|{_any_of(known.callers)})"
    identifier = f"(?:{person}{links}{key}+|{key}+{links}{person})"
    return _Phrases(
        identifier=f"{identifier}|{person}",
        callers_identifier=f"{links}(?:{caller}{links}{key}+|{person}?{key}+{links}{caller}|{mine}{identifier})",
        phrase_end=f"(?:$|{_any_of(known.connectors)})",
        caller_alone=caller,
        caller=f"{caller}|{mine}(?:{person}|{_any_of(known.holdings)})",
        anybody=f"{_any_of(known.third_parties)}|{_any_of(known.articles)}{person}",
        third_party=_any_of(known.third_parties),
        holding=_any_of(known.holdings),
        fallback=_any_of(known.fallbacks),
        caller_cue=f"{present}|{_any_of(known.callers)}|{mine}",
        person_cue=person,
    )


def _says(pattern: str, line: str) -> bool:
    return bool(re.search(rf"\b(?:{pattern})", line))


@lru_cache(maxsize=4096)  # every mutant has the same texts but one
def _describes_caller(description: str | None, vocabulary: IdentityWords) -> bool:
    phrases, clause = _phrases(vocabulary), _line(_CLAUSE_END.split(_opening(description))[0])
    described = phrases.callers_identifier + phrases.phrase_end
    return bool(re.search(phrases.caller_cue, clause) and re.match(described, clause))


def _opening(text: Text) -> str:
    return _SENTENCE_END.split(text.strip())[0] if isinstance(text, str) else ""


def _is_no_key(schema: object) -> bool:
    """A record, a list or a switch: the tool is given data about somebody, not a key to reach theirs by."""
    if not isinstance(schema, dict):
        return False
    options = schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf")
    if isinstance(options, list):
        return all(map(_is_no_key, options))
    declared = schema.get("type", "object" if "$ref" in schema or "properties" in schema else None)
    types = declared if isinstance(declared, list) else [declared]
    return all(each in ("object", "array", "boolean", "null") for each in types)


class NotIdentity(Kind, frozen=True, tag="not-identity"):
    """No argument of a tool says who the caller is. Those of a prompt are filled in by a person."""

    subjects = ("argument",)
    cases = ("name", "description", "tool", "holding", "session")

    vocabulary: IdentityWords

    def observe(self, scope: Scope) -> Iterator[Observation]:
        tools = {subject.key: tool for subject, tool in subjects.tools(scope.server)}
        for subject, argument in subjects.arguments(scope.server):
            tool = tools.get(subject.key.partition("/")[0])
            if tool is None:
                continue
            if isinstance(argument, Unknown):
                yield unknown_value(subject, argument)
            elif isinstance(
                case := self._sign(argument, tool.description, scope.server.session_keys), Unknown
            ):
                yield unknown_value(subject, case)
            else:
                yield Observation(subject, "fail", case) if case else Observation(subject, "pass")

    def _sign(self, argument: Argument, purpose: Text, session_keys: tuple[str, ...]) -> str | Unknown | None:
        phrases, name = _phrases(self.vocabulary), _line(argument.name)
        is_switch = isinstance(argument.schema, dict) and argument.schema.get("type") == "boolean"
        may_be_caller = not is_switch and re.search(phrases.caller_cue, name)
        if may_be_caller and re.fullmatch(f"{phrases.callers_identifier}|{phrases.caller_alone}", name):
            return "name"
        if isinstance(argument.description, Unknown):
            return argument.description
        if _describes_caller(argument.description, self.vocabulary):
            return "description"
        is_identifier = re.search(phrases.person_cue, name) and re.fullmatch(phrases.identifier, name)
        if not is_identifier or _is_no_key(argument.schema):
            return None
        if isinstance(purpose, Unknown):
            return purpose
        # Later sentences talk of other things: what is returned, which tool to call next.
        texts = (_opening(purpose), argument.description or "")
        said = ". ".join(_line(_SAMPLE_VALUE.sub("", text)) for text in texts)
        if _says(phrases.third_party, said) or _says(phrases.fallback, said):
            return None
        if argument.required is True and argument.name in session_keys:
            return "session"
        if _says(phrases.anybody, said):
            return None
        if _says(phrases.caller, said):
            return "tool"
        # An optional one is a filter.
        return "holding" if argument.required is True and _says(phrases.holding, said) else None
