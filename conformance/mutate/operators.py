"""The operator file format: a few kinds of edit are code, their instances are data."""

import re
from pathlib import Path
from string import Template
from typing import Literal

from conformance.model.errors import UsageError, unknown_choice
from conformance.model.facts import Language
from conformance.source.data import shipped
from conformance.source.records import Record, load_record

Field = Literal["name", "description", "uri"]
SubjectChoice = Literal[
    "file",
    "tool",
    "required-tool",
    "argument",
    "resource",
    "template",
    "handler",
    "adapter-handler",
    "all-tools",
    "all-templates",
    "all-handlers",
    "dependency",
]


def _check_placeholders(text: str, *valid: str) -> None:
    template = Template(text)
    if not template.is_valid():
        raise ValueError("a dollar sign that starts no placeholder must be written $$")
    for name in template.get_identifiers():
        if name not in valid:
            raise ValueError(unknown_choice("placeholder", name, valid))


class Snippet(Record, frozen=True):
    """Code in one language. `$fresh` and `$FRESH` stand for a name that the file does not use."""

    statement: str = ""  # goes first in the handler
    member: str = ""  # goes before the handler: in its class in Java, in its module in Python

    def __post_init__(self) -> None:
        _check_placeholders(f"{self.statement}\n{self.member}", "fresh", "FRESH")


class Wrapping(Record, frozen=True):
    before: str = ""
    after: str = ""


class _Edit(Record, tag_field="kind", frozen=True):
    pass


class SetText(_Edit, tag="set-text", frozen=True):
    """Replaces a name, description or URI, or the first match of `pattern` in it."""

    field: Field
    value: str
    pattern: str | None = None

    def __post_init__(self) -> None:
        _check_placeholders(self.value, "text", "camel", "pascal")
        try:
            re.compile(self.pattern or "")
        except re.error as error:
            raise ValueError(f"pattern is not a regular expression: {error}") from None


class ExtractConstant(_Edit, tag="extract-constant", frozen=True):
    field: Field


class InsertCode(_Edit, tag="insert-code", frozen=True):
    code: dict[Language, Snippet]


class ReplaceBody(_Edit, tag="replace-body", frozen=True):
    code: dict[Language, str]


class WrapFile(_Edit, tag="wrap-file", frozen=True):
    code: dict[Language, Wrapping]


class Remove(_Edit, tag="remove", frozen=True):
    """Takes away a declaration, and leaves its handler as an ordinary function."""


EditKind = SetText | ExtractConstant | InsertCode | ReplaceBody | WrapFile | Remove

_WITH_PRIMITIVES = frozenset(
    {"tool", "required-tool", "resource", "template", "handler", "adapter-handler"}
    | {"all-tools", "all-templates", "all-handlers"}
)
_WITH_FIELD = {
    "name": _WITH_PRIMITIVES,
    "description": _WITH_PRIMITIVES | {"argument"},
    "uri": frozenset({"resource", "template", "all-templates"}),
}


class Operator(Record, frozen=True):
    id: str
    summary: str  # what its mutants prove
    subject: SubjectChoice
    edit: EditKind
    rule: str | None = None  # the one that must turn red; None: nothing may

    def __post_init__(self) -> None:
        subjects = _subjects_for(self.edit)
        if self.subject not in subjects:
            raise ValueError(f"this edit needs one of these subjects: {', '.join(sorted(subjects))}")

    @property
    def kind(self) -> Literal["defect", "harmless"]:
        return "harmless" if self.rule is None else "defect"


def _subjects_for(edit: EditKind) -> frozenset[str]:
    match edit:
        case SetText() | ExtractConstant():
            return _WITH_FIELD[edit.field]
        case WrapFile():
            return frozenset({"file"})
        case Remove():
            return _WITH_PRIMITIVES | {"dependency"}
        case _:
            return _WITH_PRIMITIVES


def load_operators(folder: Path | None = None) -> list[Operator]:
    """Those in the folder's defects/, then those in its harmless/. By default, the ones that ship."""
    folder = folder or shipped("mutants")
    operators: dict[str, Operator] = {}
    for name, kind in (("defects", "defect"), ("harmless", "harmless")):
        for path in sorted((folder / name).glob("*.toml")):
            operator = load_record(path, Operator)
            if operator.kind != kind:
                raise UsageError(f"{path}: an operator has the key 'rule' if, and only if, it is in defects/")
            if operators.setdefault(operator.id, operator) is not operator:
                raise UsageError(f"{path}: another operator already has the id '{operator.id}'")
    return list(operators.values())
