"""The operator file format: a few kinds of edit are code, their instances are data."""

import json
import re
from collections.abc import Collection
from pathlib import Path
from string import Template
from typing import Annotated, Any, Literal

from msgspec import Meta

from conformance.languages import LanguageName
from conformance.model.errors import UsageError, unknown_choice
from conformance.source.data import shipped
from conformance.source.records import Record, load_record

Field = Literal["name", "description", "uri"]
Spelling = Literal["literal", "constant", "concatenation", "text-block"]
SubjectChoice = Literal[
    "file",
    "tool",
    "required-tool",
    "required-argument",
    "required-template",
    "required-prompt",
    "optional-tool",
    "argument",
    "resource",
    "template",
    "prompt",
    "handler",
    "adapter",
    "adapter-handler",
    "class",
    "import",
    "all-tools",
    "all-templates",
    "all-handlers",
    "dependency",
]
PARSING_RULE = "source-parses"
_TEXT_PLACEHOLDERS = ("text", "camel", "pascal", "kebab", "name", "words")
_FRESH = ("fresh", "FRESH")
_CODE_PLACEHOLDERS = (*_FRESH, "name", "argument", "number")


def _check_placeholders(text: str, *valid: str) -> None:
    template = Template(text)
    if not template.is_valid():
        raise ValueError("a dollar sign that starts no placeholder must be written $$")
    for name in template.get_identifiers():
        if name not in valid:
            raise ValueError(unknown_choice("placeholder", name, valid))


def _check_pattern(pattern: str | None) -> None:
    try:
        re.compile(pattern or "")
    except re.error as error:
        raise ValueError(f"pattern is not a regular expression: {error}") from None


def _check_json(value: object) -> None:
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        raise ValueError("a schema is JSON, which has no dates, times, inf or nan") from None


class Snippet(Record, frozen=True):
    """Code in one language. `$fresh` and `$FRESH` stand for a name that the file does not use."""

    statement: str = ""  # goes first in the handler
    member: str = ""  # goes before the handler: in its class in Java, else in its module
    reply: str = ""  # takes the place of each `$value` that a handler of strings returns
    needs: str = ""  # a package that the server must import already
    imports: tuple[str, ...] = ()  # added where they are missing
    decorator: str = ""  # or an annotation; with its @

    def __post_init__(self) -> None:
        _check_placeholders(f"{self.statement}\n{self.member}\n{self.decorator}", *_CODE_PLACEHOLDERS)
        _check_placeholders(self.reply, *_CODE_PLACEHOLDERS, "value")
        _check_placeholders("\n".join(self.imports), *_FRESH)
        if self.reply and self.reply.count("$value") != 1:
            raise ValueError("reply must hold $value exactly once")


class Wrapping(Record, frozen=True):
    before: str = ""
    after: str = ""


class NewParameter(Record, frozen=True):
    name: str = "$fresh"  # in Python, also *args or **kwargs
    type: str = ""
    default: str = ""

    def __post_init__(self) -> None:
        _check_placeholders(f"{self.name}\n{self.type}\n{self.default}", *_FRESH)


class Replacement(Record, frozen=True):
    pattern: str
    value: str

    def __post_init__(self) -> None:
        _check_pattern(self.pattern)
        _check_placeholders(self.value, *_CODE_PLACEHOLDERS, "text")


class _Edit(Record, tag_field="kind", frozen=True):
    pass


class SetText(_Edit, tag="set-text", frozen=True):
    """Replaces a name, description or URI, or the first match of `pattern` in it."""

    field: Field
    value: str = "$text"
    pattern: str | None = None
    written: Spelling = "literal"
    repeat: Annotated[int, Meta(ge=1, le=10_000)] = 1  # how many times `value` is written

    def __post_init__(self) -> None:
        _check_placeholders(self.value, *_TEXT_PLACEHOLDERS, "sibling", "unique")
        _check_pattern(self.pattern)

    @property
    def takes_sibling(self) -> bool:
        return "sibling" in Template(self.value).get_identifiers()


class RemoveDescription(_Edit, tag="remove-description", frozen=True):
    pass


class RenameHandler(_Edit, tag="rename-handler", frozen=True):
    value: str
    public_name: Literal["kept", "follows"] = "kept"

    def __post_init__(self) -> None:
        _check_placeholders(self.value, *_TEXT_PLACEHOLDERS)


class RenameClass(_Edit, tag="rename-class", frozen=True):
    value: str

    def __post_init__(self) -> None:
        _check_placeholders(self.value, *_TEXT_PLACEHOLDERS, "unique")


class RespellImport(_Edit, tag="respell-import", frozen=True):
    written: Literal["alias", "full"]
    pattern: str = ""  # looked for in the dotted name

    def __post_init__(self) -> None:
        _check_pattern(self.pattern)


class ReorderAttributes(_Edit, tag="reorder-attributes", frozen=True):
    pass


class Reformat(_Edit, tag="reformat", frozen=True):
    pass


class ExtractConstant(_Edit, tag="extract-constant", frozen=True):
    field: Field


class InsertCode(_Edit, tag="insert-code", frozen=True):
    code: dict[LanguageName, Snippet]
    asynchronous: bool | None = None  # true: the handler is made so; false: it must not be
    read_only: bool | None = None  # the tool's readOnlyHint is given this value
    except_arguments: str = ""  # `$argument` and `$number` have no name in which this pattern is found

    def __post_init__(self) -> None:
        _check_pattern(self.except_arguments)


class ReplaceCode(_Edit, tag="replace-code", frozen=True):
    """Replaces the first match of a regular expression in the source text."""

    code: dict[LanguageName, Replacement]
    within: Literal["handler", "declaration", "file"] = "handler"


class SetAttribute(_Edit, tag="set-attribute", frozen=True):
    """Gives the annotation, decorator or registering call a keyed argument."""

    key: str
    code: dict[LanguageName, str]

    def __post_init__(self) -> None:
        _check_placeholders("\n".join(self.code.values()), *_FRESH, "name")


class AddArgument(_Edit, tag="add-argument", frozen=True):
    code: dict[LanguageName, NewParameter]
    description: str = ""


class RemoveArgument(_Edit, tag="remove-argument", frozen=True):
    pass


class RenameArgument(_Edit, tag="rename-argument", frozen=True):
    value: str
    repeat: Annotated[int, Meta(ge=1, le=10_000)] = 1

    def __post_init__(self) -> None:
        _check_placeholders(self.value, *_TEXT_PLACEHOLDERS)


class RetypeArgument(_Edit, tag="retype-argument", frozen=True):
    code: dict[LanguageName, str]

    def __post_init__(self) -> None:
        _check_placeholders("\n".join(self.code.values()), *_FRESH)


class SetAnnotations(_Edit, tag="set-annotations", frozen=True):
    values: dict[str, bool | str]


class RemoveAnnotations(_Edit, tag="remove-annotations", frozen=True):
    keys: tuple[str, ...] = ()  # none: all of them


class SetOutputSchema(_Edit, tag="set-output-schema", frozen=True):
    value: dict[str, Any] | None = None  # None: the framework makes it from the result type

    def __post_init__(self) -> None:
        _check_json(self.value)


class RemoveOutputSchema(_Edit, tag="remove-output-schema", frozen=True):
    pass


class SetInputSchema(_Edit, tag="set-input-schema", frozen=True):
    """Changes one entry of a hand-written input schema."""

    path: tuple[str, ...]
    value: Any = None  # None: the entry is removed

    def __post_init__(self) -> None:
        _check_json(self.value)
        if not self.path and self.value is None:
            raise ValueError("an empty path needs a value")


class ExtendArgumentSchema(_Edit, tag="extend-argument-schema", frozen=True):
    value: dict[str, Any]

    def __post_init__(self) -> None:
        _check_json(self.value)


class ReplaceBody(_Edit, tag="replace-body", frozen=True):
    code: dict[LanguageName, str]


class WrapFile(_Edit, tag="wrap-file", frozen=True):
    code: dict[LanguageName, Wrapping]


class Remove(_Edit, tag="remove", frozen=True):
    """Takes away a declaration, and leaves its handler as an ordinary function."""


ArgumentEdit = AddArgument | RemoveArgument | RenameArgument | RetypeArgument
ListingEdit = (
    SetAnnotations
    | RemoveAnnotations
    | SetOutputSchema
    | RemoveOutputSchema
    | SetInputSchema
    | ExtendArgumentSchema
)
EditKind = (
    SetText
    | ExtractConstant
    | RemoveDescription
    | RenameHandler
    | RenameClass
    | RespellImport
    | ReorderAttributes
    | Reformat
    | InsertCode
    | ReplaceBody
    | WrapFile
    | Remove
    | ReplaceCode
    | SetAttribute
    | ArgumentEdit
    | ListingEdit
)

_WITH_PRIMITIVES = frozenset(
    {"tool", "required-tool", "resource", "template", "handler", "adapter-handler"}
    | {"optional-tool", "prompt", "adapter", "all-tools", "all-templates", "all-handlers"}
    | {"required-template", "required-prompt"}
)
_WITH_ARGUMENTS = _WITH_PRIMITIVES | {"argument", "required-argument"}
_WITH_FIELD = {
    "name": _WITH_PRIMITIVES,
    "description": _WITH_ARGUMENTS,
    "uri": frozenset({"resource", "template", "all-templates", "required-template"}),
}


class Operator(Record, frozen=True):
    id: str
    summary: str  # what its mutants prove
    subject: SubjectChoice
    edit: EditKind
    rule: str | None = None  # the one that must turn red; None: nothing may
    also: tuple[EditKind, ...] = ()  # made at the same site, in the same mutant
    unless_failing: tuple[str, ...] = ()  # a subject with a finding of one of these rules is no site
    frameworks: tuple[str, ...] = ()  # it applies to these alone; none: to all
    for_rules: tuple[str, ...] = ()  # a harmless one is tried only on a scorer that claims one of these
    not_for_rules: tuple[str, ...] = ()  # and that claims none of these, which the edit does break

    def __post_init__(self) -> None:
        if self.rule and (self.for_rules or self.not_for_rules):
            raise ValueError("for-rules and not-for-rules are for harmless operators")
        for subjects in map(_subjects_for, self.steps):
            if self.subject not in subjects:
                raise ValueError(f"this edit needs one of these subjects: {', '.join(sorted(subjects))}")

    def concerns(self, rules: Collection[str]) -> bool:
        """Whether it is tried on a scorer that claims these."""
        aimed_at = (self.rule,) if self.rule else self.for_rules
        is_wanted = not aimed_at or any(rule in rules for rule in aimed_at)
        return is_wanted and not any(rule in rules for rule in self.not_for_rules)

    @property
    def steps(self) -> tuple[EditKind, ...]:
        return self.edit, *self.also

    @property
    def breaks_syntax(self) -> bool:
        return self.rule == PARSING_RULE

    @property
    def kind(self) -> Literal["defect", "harmless"]:
        return "harmless" if self.rule is None else "defect"


def _subjects_for(edit: EditKind) -> frozenset[str]:
    match edit:
        case SetText() | ExtractConstant():
            return _WITH_FIELD[edit.field]
        case RemoveDescription():
            return _WITH_FIELD["description"]
        case RenameClass():
            return frozenset({"class"})
        case RespellImport():
            return frozenset({"import"})
        case WrapFile():
            return frozenset({"file"})
        case Remove():
            return _WITH_PRIMITIVES | {"dependency"}
        case ReplaceCode(within="file"):
            return _WITH_PRIMITIVES | {"file", "dependency"}
        case _ if isinstance(edit, ArgumentEdit | ListingEdit | InsertCode | ReplaceCode):
            return _WITH_ARGUMENTS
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
