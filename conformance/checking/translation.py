"""Our own words in the user's language. The English text is the key to rules/wording/french.toml."""

import re
from functools import cache, partial

from msgspec import Struct

from conformance.checking.wording import Lang
from conformance.source.data import shipped
from conformance.source.records import Record, load_record

_NUMBER = r"(\d+(?:,\d{3})*)"


class Translations(Record, frozen=True):
    phrases: dict[str, str]
    fragments: dict[str, str]


@cache
def french() -> Translations:
    return load_record(shipped("rules") / "wording" / "french.toml", Translations)


class Words(Struct, frozen=True):
    lang: Lang = "en"

    def __call__(self, english: str, **values: str | float) -> str:
        text = french().phrases.get(english, english) if self.lang == "fr" else english
        shown = {key: self.number(each) if isinstance(each, float) else each for key, each in values.items()}
        return text.format(**shown) if values else text

    def number(self, value: float) -> str:
        return f"{value:g}".replace(".", "," if self.lang == "fr" else ".")

    def counted(self, number: int, noun: str) -> str:
        plural = number > 1 if self.lang == "fr" else number != 1
        return f"{number} {self(noun)}{'s' * plural}"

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
    values = (each.replace(",", " ") if re.fullmatch(_NUMBER, each) else each for each in found.groups())
    return translation.format(*values)
