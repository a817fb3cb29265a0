"""The report of `compare`, in each format."""

from conformance.compare.results import Results
from conformance.model.errors import UsageError, unknown_choice
from conformance.report.compare import json as compare_json
from conformance.report.compare import junit as compare_junit
from conformance.report.compare import summary as compare_summary
from conformance.report.compare import text as compare_text
from conformance.report.html import render_page
from conformance.report.json import json_text
from conformance.report.runs import FORMATS, TONES, plain_text, tokens
from conformance.report.terminal import print_lines

__all__ = ["FORMATS", "print_results", "render"]


def render(results: Results, format: str) -> str:
    match format:
        case "text":
            return plain_text(compare_text.lines(results))
        case "json":
            return json_text(compare_json.document(results))
        case "junit":
            return compare_junit.render(results)
        case "html":
            return render_page(
                "compare.html", results=results, summary=compare_summary, tones=TONES, tokens=tokens
            )
    raise UsageError(unknown_choice("format", format, FORMATS))


def print_results(results: Results) -> None:
    print_lines(compare_text.lines(results))
