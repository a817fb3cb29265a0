"""The report of `eval`, in each format."""

from conformance.evals.results import Results
from conformance.model.errors import UsageError, unknown_choice
from conformance.report.eval import json as eval_json
from conformance.report.eval import junit as eval_junit
from conformance.report.eval import summary as eval_summary
from conformance.report.eval import text as eval_text
from conformance.report.html import render_page
from conformance.report.json import json_text
from conformance.report.runs import FORMATS, TONES, plain_text, tokens
from conformance.report.terminal import print_lines

__all__ = ["FORMATS", "print_results", "render"]


def render(results: Results, format: str) -> str:
    match format:
        case "text":
            return plain_text(eval_text.lines(results))
        case "json":
            return json_text(eval_json.document(results))
        case "junit":
            return eval_junit.render(results)
        case "html":
            return render_page("eval.html", results=results, summary=eval_summary, tones=TONES, tokens=tokens)
    raise UsageError(unknown_choice("format", format, FORMATS))


def print_results(results: Results) -> None:
    print_lines(eval_text.lines(results))
