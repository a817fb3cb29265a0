"""Searches of a file's text. Mutants share their unchanged files, and so the answers."""

import re

from conformance.source.files import SourceFile


def mentions(file: SourceFile, pattern: str | re.Pattern[str]) -> bool:
    answers = file.derived(_answers)
    if pattern not in answers:
        answers[pattern] = bool(re.search(pattern, file.text))
    return answers[pattern]


def whole_word(name: str) -> str:
    """The pattern starts with the name, since a search for literal text is many times faster."""
    word = re.escape(name)
    return rf"{word}(?<![\w$]{word})(?![\w$])"


def _answers(_: SourceFile) -> dict[str | re.Pattern[str], bool]:
    return {}
