"""The report of `compare`, in each format."""

from conformance.report.compare import json, junit, summary, text
from conformance.report.figures import FORMATS
from conformance.report.run_outputs import RunOutputs

__all__ = ["FORMATS", "print_results", "render"]

_OUTPUTS = RunOutputs(text.lines, json.document, junit.render, "compare/page.html", summary)
render, print_results = _OUTPUTS.render, _OUTPUTS.print_results
