"""The report of `eval`, in each format."""

from conformance.report.eval import json, junit, summary, text
from conformance.report.figures import FORMATS
from conformance.report.run_outputs import RunOutputs

__all__ = ["FORMATS", "print_results", "render"]

_OUTPUTS = RunOutputs(text.lines, json.document, junit.render, "eval/page.html", summary)
render, print_results = _OUTPUTS.render, _OUTPUTS.print_results
