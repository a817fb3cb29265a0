"""Checks on one text field of a tool, argument, resource, template or prompt."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct

from conformance.checking.columns import columns
from conformance.checking.kinds.base import Kind, Observation, RuleSubject, Scope, quoted, unknown_value
from conformance.checking.kinds.explanations import explanations
from conformance.checking.kinds.padding import without_padding
from conformance.checking.kinds.trivial import Vocabulary, triviality, words
from conformance.model import subjects
from conformance.model.facts import Argument, Primitive, Prompt, Resource, Server, Text, Tool, Unknown
from conformance.model.spans import Span
from conformance.model.subjects import Subject

TextField = Literal["name", "description", "title", "uri"]
TEXT_SUBJECTS: tuple[RuleSubject, ...] = ("tool", "argument", "resource", "template", "prompt", "declaration")


class Field(Struct, frozen=True):
    subject: Subject
    text: Text
    location: Span
    names: tuple[str, ...] = ()  # what its owner is called


def fields(scope: Scope, field: TextField) -> Iterator[Field]:
    """That field of each subject, whether or not the subject is served."""
    for subject, owner in _owners(scope):
        if isinstance(owner, Unknown):
            yield Field(subject, owner, subject.location)
            continue
        slot = getattr(owner, f"{field}_slot", None)
        location = slot.span if slot and slot.form != "absent" and field != "name" else subject.location
        called = (owner.name, owner.uri) if isinstance(owner, Resource) else (owner.name,)
        names = tuple(name for name in called if isinstance(name, str))
        text = getattr(owner, field, None)
        if isinstance(owner, Primitive) and owner.handler and text == owner.handler.name:
            names += (owner.handler.name,)  # what Spring serves when no description is written
        yield Field(subject, text, location, names)


def _owners(scope: Scope) -> Iterator[tuple[subjects.Subject, Primitive | Argument | Unknown]]:
    if scope.subject == "declaration":
        yield from subjects.declared(scope.server)
    elif scope.subject == "tool":
        yield from subjects.tools(scope.server)
    elif scope.subject == "argument":
        yield from subjects.arguments(scope.server)
    elif scope.subject == "prompt":
        yield from subjects.prompts(scope.server)
    else:
        for subject, resource in subjects.resources(scope.server):
            if scope.subject == "resource" or resource.is_template:
                yield subject, resource
            elif resource.may_be_template and isinstance(resource.uri, Unknown):
                yield subject, resource.uri


class Pattern(Kind, frozen=True, tag="pattern"):
    """The whole field matches a regular expression. An absent text is an empty one."""

    subjects = TEXT_SUBJECTS
    cases = ("prefixed",)
    placeholders = ("value", "pattern", "snake_case", "length", "prefix")

    field: TextField
    pattern: str
    prefix: str = ""  # the field must match behind it too

    def __post_init__(self) -> None:
        try:
            re.compile(self.pattern)
        except re.error as error:
            raise ValueError(f"pattern is not a regular expression: {error}") from None

    def observe(self, scope: Scope) -> Iterator[Observation]:
        for field in fields(scope, self.field):
            text = field.text or ""
            if isinstance(text, Unknown):
                yield unknown_value(field.subject, text, field.location)
            elif not re.fullmatch(self.pattern, text):
                yield self._mismatch(field, "", text)
            elif not re.fullmatch(self.pattern, self.prefix + text):
                yield self._mismatch(field, "prefixed", self.prefix + text)
            else:
                yield Observation(field.subject, "pass")

    def _mismatch(self, field: Field, case: str, text: str) -> Observation:
        values = {
            "value": quoted(text),
            "pattern": self.pattern,
            "snake_case": _snake_case(text),
            "length": str(len(text)),
            "prefix": quoted(self.prefix),
        }
        return Observation(field.subject, "fail", case, values, field.location)


def _snake_case(text: str) -> str:
    """The text respelled, or a stock example where that gives nothing usable."""
    name = "_".join(words(text))
    return quoted(name if name.isascii() and name[:1].isalpha() else "find_service")


class MaxLength(Kind, frozen=True, tag="max-length"):
    """The field has at most so many characters. An absent text has none."""

    subjects = TEXT_SUBJECTS
    placeholders = ("length", "max_characters", "excess")

    max_characters: Annotated[int, Meta(ge=0)]
    field: TextField = "description"

    def observe(self, scope: Scope) -> Iterator[Observation]:
        for field in fields(scope, self.field):
            text = field.text or ""
            if isinstance(text, Unknown):
                yield unknown_value(field.subject, text, field.location)
            elif len(text) > self.max_characters:
                values = {
                    "length": str(len(text)),
                    "max_characters": str(self.max_characters),
                    "excess": quoted(text[self.max_characters :]),
                }
                yield Observation(field.subject, "fail", "", values, field.location)
            else:
                yield Observation(field.subject, "pass")


def _pasted(server: Server) -> set[str]:
    """The keys of the tools that share a description, if they are most of those listed.

    One handler under several names, and several declarations of one name, are a single tool.
    """
    tools = [(subject.key, tool) for subject, tool in subjects.tools(server) if tool.listed]
    by_text: dict[str, dict[str, Tool]] = {}
    for key, tool in tools:
        if isinstance(tool.description, str):
            by_text.setdefault(" ".join(tool.description.casefold().split()).rstrip(" ."), {})[key] = tool
    most = max(by_text.values(), key=len, default={})
    names = {tool.name for tool in most.values() if isinstance(tool.name, str)}
    handlers = {tool.handler.function if tool.handler else key for key, tool in most.items()}
    return set(most) if 2 * len(most) > len(tools) and len(names) > 1 and len(handlers) > 1 else set()


class Informative(Kind, frozen=True, tag="informative"):
    """The field is there and is not trivial."""

    subjects = TEXT_SUBJECTS
    cases = ("missing", "blank", "placeholder", "filler", "name", "short", "pasted", "padded")
    comparing_cases = ("pasted", "padded")
    placeholders = ("value", "columns", "min_columns")

    min_columns: Annotated[int, Meta(ge=0)]
    field: TextField = "description"
    labels: tuple[str, ...] = ()
    vocabulary: Vocabulary = Vocabulary()
    accept_explained: bool = False  # an argument passes if its tool's or prompt's description explains it
    refuse_pasted: bool = False  # a description or a sentence that most subjects have describes none of them

    def observe(self, scope: Scope) -> Iterator[Observation]:
        compares = self.refuse_pasted and self.field == "description"
        pasted = _pasted(scope.server) if compares else set()
        rests = without_padding(scope.server, scope.subject) if compares else {}
        for field in fields(scope, self.field):
            case = None if isinstance(field.text, Unknown) else self.fault(field.text, field.names)
            case = case or ("pasted" if field.subject.key in pasted else None)
            if not case and field.subject.key in rests and self.fault(rests[field.subject.key], field.names):
                case = "padded"
            excuse = (case or isinstance(field.text, Unknown)) and self.excuse(field.subject, scope.server)
            if excuse is True:
                yield Observation(field.subject, "pass")
            elif isinstance(field.text, Unknown):
                yield unknown_value(field.subject, field.text, field.location)
            elif isinstance(excuse, Unknown):
                yield unknown_value(field.subject, excuse, field.location)
            elif case:
                text = " ".join((field.text or "").split())
                values = {
                    "value": quoted(text),
                    "columns": str(columns(text)),
                    "min_columns": str(self.min_columns),
                }
                yield Observation(field.subject, "fail", case, values, field.location)
            else:
                yield Observation(field.subject, "pass")

    def excuse(self, subject: Subject, server: Server) -> bool | Unknown:
        """Whether the subject is an argument that needs no description of its own."""
        # An agent's framework sends the docstring whole, and says to explain the arguments there.
        is_argument = (self.accept_explained or server.is_agent) and subject.kind == "argument"
        owner = subjects.primitive_of(subject, server) if is_argument else None
        if not isinstance(owner, Tool | Prompt) or isinstance(owner.arguments, Unknown):
            return False
        if not isinstance(owner.description, str):
            return owner.description or False
        name = subject.label.removeprefix(f"{subjects.label_of(owner)}.")
        said = explanations(owner.description, name, self.vocabulary, self.labels)
        return any(self.fault(text, (name,)) is None for text in said)

    def fault(self, text: str | None, names: tuple[str, ...]) -> str | None:
        if text is None:
            return "missing"
        return triviality(text, names, self.vocabulary, self.labels, self.min_columns)
