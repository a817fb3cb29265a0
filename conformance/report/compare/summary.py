"""What the text, JUnit and HTML reports of `compare` say."""

import math
from collections import defaultdict

from conformance.checking.translation import Words
from conformance.compare.results import Comparison, Results, Sample, Status, VariantResult
from conformance.llm.messages import Usage
from conformance.report.figures import NO_FIGURE, TONES, Cell, Mark, Table, cells, figure

_SCORERS = {"rules": "the rules", "judge": "the judge", "both": "the rules and the judge"}
_SCORERS |= {"syntax": "the syntax check", "command": "the command"}


def method(results: Results, say: Words) -> str:
    return say(
        "{cases} {cases:case|cases}, {repeats} {repeats:repeat|repeats} of each, "
        "scored out of 10 by {scorer}",
        cases=len(results.cases),
        repeats=results.repeats,
        scorer=", ".join(say.term(_SCORERS[name]) for name in results.scorer.split("+")),
    )


def usage(results: Results) -> Usage:
    return sum((variant.usage for variant in results.variants), Usage())


def variants(results: Results, say: Words) -> Table:
    rows = [
        [
            *cells(
                each.name,
                each.model or say.term(each.kind),
                figure(each.mean, say),
                _range(each, say),
                each.generations,
            ),
            Cell(str(each.no_server), "bad" if each.no_server else ""),
            Cell(str(each.failed), "open" if each.failed else ""),
            *cells(NO_FIGURE if each.wrapped is None else each.wrapped),
            *cells(
                f"{say.number(each.usage.input_tokens, ',')} / {say.number(each.usage.output_tokens, ',')}"
            ),
        ]
        for each in results.variants
    ]
    head = ["variant", "from", "mean", "range", "runs", "no server", "failed", "wrapped", "tokens in / out"]
    return Table([say.term(name) for name in head], rows)


def _range(variant: VariantResult, say: Words) -> str:
    low, high = figure(variant.lowest, say), figure(variant.highest, say)
    return NO_FIGURE if variant.mean is None else say("{low} to {high}", low=low, high=high)


def breakdowns(results: Results, say: Words) -> list[Table]:
    names = [variant.name for variant in results.variants]
    return [
        Table(
            [say("by {field}", field=breakdown.field), say("cases"), *names],
            [
                cells(group.value, group.cases, *(figure(group.means.get(name), say) for name in names))
                for group in breakdown.groups
            ],
        )
        for breakdown in results.breakdowns
    ]


def cases(results: Results, say: Words) -> Table:
    names = [variant.name for variant in results.variants]
    rows = []
    for case in results.cases:
        row = cells(case.id)
        for name in names:
            each = say.numbers(
                say.term("failed") if s is None else figure(s, say) for s in case.scores.get(name, ())
            )
            row += cells(figure(case.means.get(name), say) + (f" ({each})" if results.repeats > 1 else ""))
        rows.append(row)
    return Table([say("case"), *names], rows)


def moved_rules(comparison: Comparison, say: Words) -> Table:
    rows = [
        [
            *cells(each.rule, say.number(each.baseline, ".0%")),
            Cell(say.number(each.variant, ".0%"), "good" if each.variant > each.baseline else "bad"),
        ]
        for each in comparison.moved_rules
    ]
    return Table([say("rule that moved (share passing)"), comparison.baseline, comparison.variant], rows)


def pair(comparison: Comparison, say: Words) -> str:
    return say("{variant} against {baseline}", variant=comparison.variant, baseline=comparison.baseline)


def evidence(comparison: Comparison, say: Words) -> str:
    if comparison.difference is None:
        return say("no case has a score on both sides")
    text = say(
        "{figure} over {n} {n:case|cases}",
        figure=say.number(comparison.difference, "+.2f"),
        n=comparison.cases,
    )
    if comparison.interval is None:
        alike = " " + say("that all moved alike") if comparison.cases > 1 else ""
        return f"{text}{alike}, {say('too few for an interval')}"
    low, high = comparison.interval
    interval = say(
        "{level:.4g}% interval {low:+.2f} to {high:+.2f}",
        level=comparison.confidence * 100,
        low=low,
        high=high,
    )
    return f"{text}, {interval}"


def problems(results: Results, status: Status, say: Words) -> list[str]:
    """A line for each variant and cause, with the generations that it concerns."""
    found: defaultdict[tuple[str, str], list[Sample]] = defaultdict(list)
    for sample in results.samples:
        if sample.status == status and (sample.problem or status != "scored"):
            found[sample.variant, sample.problem or "no cause was given"].append(sample)
    return [
        f"{variant}, {_which(samples, say)}{say(':')} {say.message('compare', cause)}"
        for (variant, cause), samples in found.items()
    ]


def _which(samples: list[Sample], say: Words) -> str:
    more = " " + say("and {count} more", count=len(samples) - 1) if len(samples) > 1 else ""
    return say("case {case}, repeat {repeat}", case=samples[0].case, repeat=samples[0].repeat) + more


def problem_lists(results: Results, say: Words) -> dict[str, list[str]]:
    lists = {
        say("Failed, and left out of the scores"): problems(results, "failed", say),
        say("No server, scored 0"): problems(results, "no_server", say),
        say("Given 0 by a scorer"): problems(results, "scored", say),
    }
    return {title: lines for title, lines in lists.items() if lines}


def side_by_side(results: Results) -> dict[str, dict[int, list[Sample]]]:
    """By case and repeat, the generation of each variant."""
    found: dict[str, dict[int, list[Sample]]] = {}
    for sample in results.samples:
        found.setdefault(sample.case, {}).setdefault(sample.repeat, []).append(sample)
    return found


def score_marks(results: Results, say: Words) -> list[Mark]:
    return [
        Mark(
            each.name,
            say("no score") if each.mean is None else f"{figure(each.mean, say)} ({_range(each, say)})",
            each.mean,
            each.lowest,
            each.highest,
        )
        for each in results.variants
    ]


def difference_marks(results: Results, say: Words) -> list[Mark]:
    return [
        Mark(
            pair(each, say),
            f"{say.term(each.verdict)}{say(':')} {evidence(each, say)}",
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
