"""The words of a finding, as rule files give them. `$name` is a placeholder."""

from collections.abc import Iterator, Mapping
from functools import cache
from string import Template
from typing import Literal

from msgspec import field

from conformance.source.data import shipped
from conformance.source.records import Record, load_record

Lang = Literal["en", "fr"]
PARTS = ("message", "expected", "found", "fix")


class Case(Record, frozen=True):
    """Replaces some parts of a rule's wording in one case."""

    message: str = ""
    expected: str = ""
    found: str = ""
    fix: str = ""


class Wording(Record, frozen=True):
    summary: str
    reason: str
    message: str
    expected: str
    found: str
    fix: str
    cases: dict[str, Case] = field(default_factory=dict)

    def templates(self) -> Iterator[Template]:
        for source in (self, *self.cases.values()):
            yield from (Template(getattr(source, part)) for part in PARTS)

    def phrase(self, values: Mapping[str, str], *cases: Case | None) -> dict[str, str]:
        """Each part from the first case that has it, else from the rule's general wording."""
        sources = [*filter(None, cases), self]
        texts = {part: next(filter(None, (getattr(each, part) for each in sources)), "") for part in PARTS}
        return {part: Template(text).safe_substitute(values) for part, text in texts.items()}


class _UnknownWording(Record, frozen=True):
    text: dict[Lang, dict[str, Case]]


@cache
def unknown_cases(lang: Lang) -> dict[str, Case]:
    """How every rule says that it could not decide."""
    return load_record(shipped("rules") / "wording" / "unknown.toml", _UnknownWording).text[lang]
