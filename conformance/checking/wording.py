"""The words of a finding, as rule files give them. `$name` is a placeholder."""

from collections.abc import Iterable, Mapping
from functools import cache
from string import Template
from typing import Literal, get_args

from msgspec import field

from conformance.languages import LanguageName
from conformance.model.errors import unknown_choice
from conformance.source.data import shipped
from conformance.source.records import Record, load_record

Lang = Literal["en", "fr"]
PARTS = ("message", "expected", "found", "fix")
# One text, or a table by "LANGUAGE/FRAMEWORK", "LANGUAGE" and "default": the most exact key applies.
# The key "student" comes before them all when the reader cannot change how the server is checked.
Advice = str | dict[str, str]
DEFAULT = "default"
STUDENT = "student"
_QUOTATION_MARKS: dict[Lang, str] = {"en": "'{}'", "fr": "«\u00a0{}\u00a0»"}


class Quotation(str):
    """Users' texts in quotation marks. It keeps them apart, so that only our own marks change in French."""

    __slots__ = ("layout", "texts")
    layout: str
    texts: tuple[str, ...]

    @classmethod
    def of(cls, texts: Iterable[str], layout: str = "{}", lang: Lang = "en") -> "Quotation":
        kept = tuple(texts)
        quotation = cls(layout.format(", ".join(map(_QUOTATION_MARKS[lang].format, kept))))
        quotation.layout, quotation.texts = layout, kept
        return quotation


def in_marks_of(lang: Lang, value: str) -> str:
    return str(Quotation.of(value.texts, value.layout, lang)) if isinstance(value, Quotation) else value


def variants(text: Advice) -> dict[str, str]:
    return {DEFAULT: text} if isinstance(text, str) else text


def _chosen(text: Advice, keys: tuple[str, ...]) -> str:
    table = variants(text)
    return next(filter(None, map(table.get, keys)), table[DEFAULT])


def _refuse_bad_keys(text: Advice) -> None:
    if isinstance(text, str):
        return
    if DEFAULT not in text:
        raise ValueError(f"a `fix` table needs the key '{DEFAULT}'")
    for key in text:
        if key not in (DEFAULT, STUDENT) and (language := key.partition("/")[0]) not in get_args(
            LanguageName
        ):
            raise ValueError(unknown_choice("language", language, get_args(LanguageName)))


class Case(Record, frozen=True):
    """Replaces some parts of a rule's wording in one case."""

    message: str = ""
    expected: str = ""
    found: str = ""
    fix: Advice = ""

    def __post_init__(self) -> None:
        _refuse_bad_keys(self.fix)


class Wording(Record, frozen=True):
    summary: str
    reason: str
    message: str
    expected: str
    found: str
    fix: Advice
    cases: dict[str, Case] = field(default_factory=dict)
    title: str = ""  # a few words, for the pages of `grade`
    student_reason: str = ""  # in place of a reason that speaks of options, or of several frameworks

    def __post_init__(self) -> None:
        _refuse_bad_keys(self.fix)

    def placeholders(self) -> list[str]:
        parts = (getattr(source, part) for source in (self, *self.cases.values()) for part in PARTS)
        texts = ("\n".join(it.values()) if isinstance(it, dict) else it for it in parts)
        return Template("\n".join(texts)).get_identifiers()

    def phrase(
        self,
        values: Mapping[str, str],
        *cases: Case | None,
        language: str = "",
        framework: str = "",
        student: bool = False,
    ) -> dict[str, str]:
        """Each part from the first case that has it, else from the rule's general wording."""
        sources = [*filter(None, cases), self]
        keys = (STUDENT,) * student + (f"{language}/{framework}", language)
        parts = {}
        for part in PARTS:
            texts = (_chosen(getattr(each, part), keys) for each in sources)
            parts[part] = Template(next(filter(None, texts), "")).safe_substitute(values)
        return parts


class _UnknownWording(Record, frozen=True):
    text: dict[Lang, dict[str, Case]]


@cache
def unknown_cases(lang: Lang) -> dict[str, Case]:
    """How every rule says that it could not decide."""
    return load_record(shipped("rules") / "wording" / "unknown.toml", _UnknownWording).text[lang]
