"""The report of `eval`, in each format."""

from conformance.checking.translation import ENGLISH, Words
from conformance.evals.results import Results
from conformance.model.errors import UsageError, unknown_choice
from conformance.report.eval import json, junit, summary, text
from conformance.report.figures import FORMATS, TONES, plain_text, tokens
from conformance.report.html import render_page
from conformance.report.json import json_text
from conformance.report.terminal import print_lines

__all__ = ["FORMATS", "print_results", "render"]


def render(results: Results, format: str, say: Words = ENGLISH) -> str:
    match format:
        case "text":
            return plain_text(text.lines(results, say))
        case "json":
            return json_text(json.document(results))
        case "junit":
            return junit.render(results, say)
        case "html":
            return render_page(
                "eval/page.html",
                results=results,
                summary=summary,
                tones=TONES,
                tokens=tokens,
                say=say,
                lang=say.lang,
            )
    raise UsageError(unknown_choice("format", format, FORMATS))


def print_results(results: Results, say: Words = ENGLISH) -> None:
    print_lines(text.lines(results, say))
