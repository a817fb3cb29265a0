"""The report of `eval` as JUnit XML: a suite for each model and track, and a test for each case.

A warning passes. A failure on a track that is there for comparison is skipped: it does not fail the run.
"""

from conformance.checking.translation import Words
from conformance.evals.results import Results, mean_score
from conformance.report.eval import summary
from conformance.report.figures import figure
from conformance.report.junit import add_case, add_lines, add_suite, junit_text, new_report


def render(results: Results, say: Words) -> str:
    root = new_report()
    for column in summary.columns(results):
        properties = {
            "model": column.model,
            "track": column.track,
            "scripted": str(any(case.scripted for case in column.cases)).lower(),
            "score": figure(mean_score(column.cases)),
            "input_tokens": str(sum(case.usage.input_tokens for case in column.cases)),
            "output_tokens": str(sum(case.usage.output_tokens for case in column.cases)),
        }
        suite = add_suite(root, f"{results.suite}: {column.label}", properties)
        tags = {"fail": "skipped" if column.baseline else "failure", "error": "error"}
        for case in column.cases:
            test = add_case(suite, case.case)
            lines = [
                summary.outcome(case, say).text,
                *([say("The model was scripted.")] if case.scripted else []),
            ]
            lines += [f"{label}{say(':')} {cell.text}" for label, cell in summary.account(case, say)]
            if case.status in tags:
                add_lines(test, tags[case.status], lines, message=summary.headline(case, say))
            else:
                add_lines(test, "system-out", lines)
        if notes := summary.notes(results, say):
            add_lines(suite, "system-out", notes)
    return junit_text(root)
