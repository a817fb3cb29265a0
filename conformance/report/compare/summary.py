"""What the text, JUnit and HTML reports of `compare` say."""

import math
from collections import defaultdict

from conformance.compare.results import Comparison, Results, Sample, Status, VariantResult
from conformance.llm.messages import Usage
from conformance.report.figures import NO_FIGURE, TONES, Cell, Mark, Table, cells, figure
from conformance.report.terminal import counted

_SCORERS = {"rules": "the rules", "judge": "the judge", "both": "the rules and the judge"}


def method(results: Results) -> str:
    size = f"{counted(len(results.cases), 'case')}, {counted(results.repeats, 'repeat')} of each"
    return f"{size}, scored out of 10 by {_SCORERS[results.scorer]}"


def usage(results: Results) -> Usage:
    return sum((variant.usage for variant in results.variants), Usage())


def variants(results: Results) -> Table:
    rows = [
        [
            *cells(each.name, each.model or each.kind, figure(each.mean), _range(each), each.generations),
            Cell(str(each.no_server), "bad" if each.no_server else ""),
            Cell(str(each.failed), "open" if each.failed else ""),
            *cells(NO_FIGURE if each.wrapped is None else each.wrapped),
            *cells(f"{each.usage.input_tokens:,} / {each.usage.output_tokens:,}"),
        ]
        for each in results.variants
    ]
    head = ["variant", "from", "mean", "range", "runs", "no server", "failed", "wrapped", "tokens in / out"]
    return Table(head, rows)


def _range(variant: VariantResult) -> str:
    return NO_FIGURE if variant.mean is None else f"{figure(variant.lowest)} to {figure(variant.highest)}"


def breakdowns(results: Results) -> list[Table]:
    names = [variant.name for variant in results.variants]
    return [
        Table(
            [f"by {breakdown.field}", "cases", *names],
            [
                cells(group.value, group.cases, *(figure(group.means.get(name)) for name in names))
                for group in breakdown.groups
            ],
        )
        for breakdown in results.breakdowns
    ]


def cases(results: Results) -> Table:
    names = [variant.name for variant in results.variants]
    rows = []
    for case in results.cases:
        row = cells(case.id)
        for name in names:
            each = ", ".join("failed" if s is None else figure(s) for s in case.scores.get(name, ()))
            row += cells(figure(case.means.get(name)) + (f" ({each})" if results.repeats > 1 else ""))
        rows.append(row)
    return Table(["case", *names], rows)


def moved_rules(comparison: Comparison) -> Table:
    rows = [
        [
            *cells(each.rule, f"{each.baseline:.0%}"),
            Cell(f"{each.variant:.0%}", "good" if each.variant > each.baseline else "bad"),
        ]
        for each in comparison.moved_rules
    ]
    return Table(["rule that moved (share passing)", comparison.baseline, comparison.variant], rows)


def pair(comparison: Comparison) -> str:
    return f"{comparison.variant} against {comparison.baseline}"


def evidence(comparison: Comparison) -> str:
    if comparison.difference is None:
        return "no case has a score on both sides"
    text = f"{comparison.difference:+.2f} over {counted(comparison.cases, 'case')}"
    if comparison.interval is None:
        alike = " that all moved alike" if comparison.cases > 1 else ""
        return f"{text}{alike}, too few for an interval"
    low, high = comparison.interval
    return f"{text}, {comparison.confidence * 100:.4g}% interval {low:+.2f} to {high:+.2f}"


def problems(results: Results, status: Status) -> list[str]:
    """A line for each variant and cause, with the generations that it concerns."""
    found: defaultdict[tuple[str, str], list[Sample]] = defaultdict(list)
    for sample in results.samples:
        if sample.status == status:
            found[sample.variant, sample.problem or "no cause was given"].append(sample)
    return [f"{variant}, {_which(samples)}: {cause}" for (variant, cause), samples in found.items()]


def _which(samples: list[Sample]) -> str:
    more = f" and {len(samples) - 1} more" if len(samples) > 1 else ""
    return f"case {samples[0].case}, repeat {samples[0].repeat}{more}"


def problem_lists(results: Results) -> dict[str, list[str]]:
    lists = {
        "Failed, and left out of the scores": problems(results, "failed"),
        "No server, scored 0": problems(results, "no_server"),
    }
    return {title: lines for title, lines in lists.items() if lines}


def score_marks(results: Results) -> list[Mark]:
    return [
        Mark(
            each.name,
            "no score" if each.mean is None else f"{figure(each.mean)} ({_range(each)})",
            each.mean,
            each.lowest,
            each.highest,
        )
        for each in results.variants
    ]


def difference_marks(results: Results) -> list[Mark]:
    return [
        Mark(
            pair(each),
            f"{each.verdict}: {evidence(each)}",
            each.difference,
            each.interval[0] if each.interval else None,
            each.interval[1] if each.interval else None,
            TONES[each.verdict],
        )
        for each in results.comparisons
    ]


def reach(results: Results) -> int:
    """How far the axis of differences goes on each side of 0."""
    ends = [end for each in results.comparisons for end in (each.difference or 0, *(each.interval or ()))]
    return max(1, math.ceil(min(10, max(map(abs, ends), default=0))))
