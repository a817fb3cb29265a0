"""Our own words in the user's language. The English text is the key to the files in rules/wording/."""

import re
from collections.abc import Iterable
from functools import cache, partial
from string import Formatter

from msgspec import Struct, field

from conformance.checking.wording import Lang, Quotation, in_marks_of
from conformance.model.regexes import regex
from conformance.source.data import shipped
from conformance.source.records import Record, load_record

_NUMBER = r"(\d+(?:,\d{3})*)"
# What stands in the gaps of a whole message: any text, a word, a number, another message, or an error.
_GAPS = {"": ".+?", "w": r"\S+", "n": r"[-+]?[\d,.]*\d", "m": ".+?", "e": ".+?"}
_GAP = regex(r"\{([wnme]?)\}")
_DEEPEST_MESSAGE = 8
_FRENCH_NUMBER = str.maketrans({",": "\u00a0", ".": ",", "%": "\u00a0%"})


class Translations(Record, frozen=True):
    plurals: dict[str, str] = field(default_factory=dict)
    phrases: dict[str, str] = field(default_factory=dict)
    terms: dict[str, str] = field(default_factory=dict)
    messages: dict[str, dict[str, str]] = field(default_factory=dict)  # by command
    fragments: dict[str, str] = field(default_factory=dict)


@cache
def french() -> Translations:
    folder = shipped("rules") / "wording"
    whole = Translations()
    for file in (*sorted(folder.glob("french/*.toml")), folder / "french.toml"):
        part = load_record(file, Translations)
        for table in Translations.__struct_fields__:
            getattr(whole, table).update(getattr(part, table))
    return whole


class _Agreeing(Formatter):
    """`{count:one|many}` gives the form that agrees with the count."""

    def __init__(self, words: "Words") -> None:
        self._words = words

    def format_field(self, value: str | float, format_spec: str) -> str:
        if "|" in format_spec:
            return format_spec.split("|")[
                self._words.is_plural(float(str(value).replace(",", ".").replace("\u00a0", "")))
            ]
        if isinstance(value, str):
            return in_marks_of(self._words.lang, value)
        return self._words.number(value, format_spec or ("g" if isinstance(value, float) else ""))


class Words(Struct, frozen=True):
    lang: Lang = "en"

    def __call__(self, english: str, /, **values: str | float) -> str:
        text = french().phrases.get(english, english) if self.lang == "fr" else english
        return _Agreeing(self).format(text, **values) if values else text

    def number(self, value: float, form: str = "g") -> str:
        text = format(value, form)
        return text.translate(_FRENCH_NUMBER) if self.lang == "fr" else text

    def numbers(self, written: Iterable[str]) -> str:
        """A list of them. In French a comma would be read as a decimal mark."""
        return ("\u00a0; " if self.lang == "fr" else ", ").join(written)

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

    def term(self, english: str) -> str:
        """A value of an enumeration, or a title from shipped data. One that we do not know stays as it is."""
        if self.lang == "en":
            return english
        return french().terms.get(english) or french().phrases.get(english, english)

    def message(self, command: str, english: str, depth: int = 0) -> str:
        """A whole message that a command's results hold in English. The first pattern that fits applies."""
        if self.lang == "en" or depth > _DEEPEST_MESSAGE:
            return english
        for pattern, translation in french().messages[command].items():
            pieces = _GAP.split(pattern)
            regex = "".join(f"({_GAPS[it]})" if n % 2 else re.escape(it) for n, it in enumerate(pieces))
            if found := re.fullmatch(regex, english, re.DOTALL):
                gaps = zip(pieces[1::2], found.groups(), strict=True)
                values = (self._gap(command, kind, text, depth + 1) for kind, text in gaps)
                return _Agreeing(self).format(translation, *values)
        return english

    def _gap(self, command: str, kind: str, text: str, depth: int) -> str:
        if kind == "m":
            return self.message(command, text, depth)
        return text.translate(_FRENCH_NUMBER) if kind == "n" else self.error(text) if kind == "e" else text

    def error(self, message: str) -> str:
        """Translates the known fragments of a message, and leaves file names and a parser's own words."""
        if self.lang == "fr":
            for english, translation in french().fragments.items():
                pattern = re.escape(english).replace(r"\{n\}", _NUMBER).replace(r"\{\}", "(.+?)")
                message = re.sub(pattern, partial(_filled, translation), message)
        return message


ENGLISH = Words()


def _filled(translation: str, found: re.Match[str]) -> str:
    """A comma in a French number would be read as a decimal mark."""
    values = (each.replace(",", "\u00a0") if re.fullmatch(_NUMBER, each) else each for each in found.groups())
    return translation.format(*values)
