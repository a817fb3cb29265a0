"""The report of `compare` as JUnit XML: a test for each variant against the baseline.

Better passes, worse fails, inconclusive is skipped, and having nothing to compare is an error.
"""

from conformance.checking.translation import ENGLISH, Words
from conformance.compare.results import Results
from conformance.report.compare import summary
from conformance.report.figures import table_lines, usage_json
from conformance.report.junit import add_case, add_lines, add_suite, junit_text, new_report

_TAGS = {"worse": "failure", "inconclusive": "skipped"}


def render(results: Results, say: Words) -> str:
    root = new_report()
    used = {name: str(count) for name, count in usage_json(summary.usage(results)).items()}
    suite = add_suite(root, results.name, {"verdict": results.verdict, "scorer": results.scorer, **used})
    caveats = [f"{say.label('note')} {results.note}"] if results.note else []
    caveats += [f"{say.label('warning')} {say.message('compare', warning)}" for warning in results.warnings]
    for comparison in results.comparisons:
        test = add_case(suite, summary.pair(comparison, ENGLISH))  # CI follows a test by its name
        message = f"{say.term(comparison.verdict)}{say(':')} {summary.evidence(comparison, say)}"
        lines = [message, *caveats]
        if comparison.moved_rules:
            lines += (each.plain for each in table_lines(summary.moved_rules(comparison, say)))
        if (
            tag := _TAGS.get(comparison.verdict)
            if comparison.cases and not results.nothing_scored
            else "error"
        ):
            add_lines(test, tag, lines, message=message)
        else:
            add_lines(test, "system-out", lines)
    lines = [
        summary.method(results, say),
        *(each.plain for each in table_lines(summary.variants(results, say))),
    ]
    for title, problems in summary.problem_lists(results, say).items():
        lines += [title, *problems]
    add_lines(suite, "system-out", lines)
    return junit_text(root)
