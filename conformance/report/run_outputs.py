"""Chooses among the formats of a run's report, for `eval` and `compare`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from types import ModuleType
from typing import Generic, TypeVar

from rich.text import Text

from conformance.checking.translation import ENGLISH, Words
from conformance.model.errors import UsageError, unknown_choice
from conformance.report.figures import FORMATS, TONES, plain_text, tokens
from conformance.report.html import render_page
from conformance.report.json import Json, json_text
from conformance.report.terminal import print_lines

R = TypeVar("R")


@dataclass(frozen=True)
class RunOutputs(Generic[R]):
    lines: Callable[[R, Words], Iterable[Text]]
    document: Callable[[R], Json]
    junit: Callable[[R, Words], str]
    page: str
    summary: ModuleType  # the functions that the page calls

    def render(self, results: R, format: str, say: Words = ENGLISH) -> str:
        match format:
            case "text":
                return plain_text(self.lines(results, say))
            case "json":
                return json_text(self.document(results))
            case "junit":
                return self.junit(results, say)
            case "html":
                return render_page(
                    self.page,
                    results=results,
                    summary=self.summary,
                    tones=TONES,
                    tokens=tokens,
                    say=say,
                    lang=say.lang,
                )
        raise UsageError(unknown_choice("format", format, FORMATS))

    def print_results(self, results: R, say: Words = ENGLISH) -> None:
        print_lines(self.lines(results, say))
