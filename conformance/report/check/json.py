"""The report of `check` as JSON."""

from conformance.checking import Settings
from conformance.model.results import Report
from conformance.report.json import check_document, json_text


def render(report: Report, settings: Settings) -> str:
    return json_text(check_document(report))
