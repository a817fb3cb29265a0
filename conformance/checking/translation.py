"""Our own words in the user's language. The English text is the key to rules/wording/french.toml."""

import re
from functools import cache, partial
from string import Formatter

from msgspec import Struct

from conformance.checking.wording import Lang, Quotation, in_marks_of
from conformance.source.data import shipped
from conformance.source.records import Record, load_record

_NUMBER = r"(\d+(?:,\d{3})*)"


class Translations(Record, frozen=True):
    plurals: dict[str, str]
    phrases: dict[str, str]
    fragments: dict[str, str]


@cache
def french() -> Translations:
    return load_record(shipped("rules") / "wording" / "french.toml", Translations)


class _Agreeing(Formatter):
    """`{count:one|many}` gives the form that agrees with the count."""

    def __init__(self, words: "Words") -> None:
        self._words = words

    def format_field(self, value: str | float, format_spec: str) -> str:
        if "|" in format_spec:
            return format_spec.split("|")[self._words.is_plural(float(value))]
        if isinstance(value, str):
            return in_marks_of(self._words.lang, value)
        if isinstance(value, float):
            return self._words.number(value, format_spec or "g")
        return format(value, format_spec)


class Words(Struct, frozen=True):
    lang: Lang = "en"

    def __call__(self, english: str, /, **values: str | float) -> str:
        text = french().phrases.get(english, english) if self.lang == "fr" else english
        return _Agreeing(self).format(text, **values) if values else text

    def number(self, value: float, form: str = "g") -> str:
        text = format(value, form)
        return text.replace(".", ",").replace("%", "\u00a0%") if self.lang == "fr" else text

    def is_plural(self, number: float) -> bool:
        return number >= 2 if self.lang == "fr" else number != 1

    def counted(self, number: int, noun: str) -> str:
        word = self(noun)
        irregular = french().plurals if self.lang == "fr" else {}
        return f"{number} {irregular.get(word, f'{word}s') if self.is_plural(number) else word}"

    def quoted(self, text: str) -> str:
        return str(Quotation.of([text], lang=self.lang))

    def label(self, english: str) -> str:
        """With its colon, which French sets apart."""
        return self(english) + self(":")

    def error(self, message: str) -> str:
        """Translates the known fragments of a message, and leaves file names and a parser's own words."""
        if self.lang == "fr":
            for english, translation in french().fragments.items():
                pattern = re.escape(english).replace(r"\{n\}", _NUMBER).replace(r"\{\}", "(.+?)")
                message = re.sub(pattern, partial(_filled, translation), message)
        return message


def _filled(translation: str, found: re.Match[str]) -> str:
    """A comma in a French number would be read as a decimal mark."""
    values = (each.replace(",", "\u00a0") if re.fullmatch(_NUMBER, each) else each for each in found.groups())
    return translation.format(*values)
