"""The third step: from scores to a verdict. It reads nothing and sends nothing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean

from conformance.compare.experiment import Experiment, Variant
from conformance.compare.results import (
    CONFIDENCE,
    Breakdown,
    CaseResult,
    Comparison,
    Group,
    MovedRule,
    Results,
    Sample,
    VariantResult,
)
from conformance.compare.statistics import ROUNDING_NOISE, paired_difference
from conformance.compare.templates import as_text
from conformance.llm import Request, Usage

_ByCase = Mapping[str, Sequence[Sample]]
_NO_VALUE = "(none)"


def aggregate(experiment: Experiment, samples: Sequence[Sample], models: Mapping[str, str]) -> Results:
    """`models` names the model of each variant that has one."""
    table: dict[str, dict[str, list[Sample]]] = defaultdict(lambda: defaultdict(list))
    for sample in samples:
        table[sample.variant][sample.case].append(sample)
    names = [variant.name for variant in experiment.variants]
    cases = tuple(
        CaseResult(
            id=case.id,
            means={name: _mean(each.score for each in table[name][case.id]) for name in names},
            scores={name: tuple(each.score for each in table[name][case.id]) for name in names},
        )
        for case in experiment.cases
    )
    # Several variants share the risk of a false claim (Bonferroni).
    confidence = 1 - (1 - CONFIDENCE) / (len(names) - 1)
    comparisons = tuple(_compared(names[0], name, table, confidence) for name in names[1:])
    return Results(
        name=experiment.name,
        note=experiment.note,
        scorer=experiment.scorer.name,
        repeats=experiment.repeats,
        variants=tuple(
            _summary(each, table[each.name], models.get(each.name), experiment.code_only)
            for each in experiment.variants
        ),
        cases=cases,
        breakdowns=tuple(_breakdown(field, experiment, cases) for field in experiment.breakdown),
        comparisons=comparisons,
        samples=tuple(samples),
        warnings=(
            *_confounds(experiment, models),
            *_failures(names, samples),
            *_shortfalls(comparisons, len(cases)),
        ),
    )


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _scores(samples: Iterable[Sample]) -> list[float]:
    return [each.score for each in samples if each.score is not None]


def _summary(variant: Variant, by_case: _ByCase, model: str | None, code_only: bool) -> VariantResult:
    samples = [sample for repeats in by_case.values() for sample in repeats]
    return VariantResult(
        name=variant.name,
        kind=variant.kind,
        model=model,
        mean=_mean(_mean(_scores(repeats)) for repeats in by_case.values()),
        lowest=min(_scores(samples), default=None),
        highest=max(_scores(samples), default=None),
        generations=len(samples),
        failed=sum(each.status == "failed" for each in samples),
        no_server=sum(each.status == "no_server" for each in samples),
        wrapped=sum(each.wrapped for each in samples) if code_only else None,
        usage=sum((each.usage for each in samples), Usage()),
    )


def _breakdown(field: str, experiment: Experiment, results: Sequence[CaseResult]) -> Breakdown:
    members: dict[str, list[CaseResult]] = defaultdict(list)
    for case, result in zip(experiment.cases, results, strict=True):
        members[as_text(case.fields.get(field, _NO_VALUE))].append(result)
    groups = (
        Group(
            value=value,
            cases=len(cases),
            means={name: _mean(case.means[name] for case in cases) for name in cases[0].means},
        )
        for value, cases in members.items()
    )
    return Breakdown(field=field, groups=tuple(groups))


def _compared(baseline: str, variant: str, table: Mapping[str, _ByCase], confidence: float) -> Comparison:
    both = [(repeats, table[variant][case]) for case, repeats in table[baseline].items()]
    shared = [(before, after) for before, after in both if _scores(before) and _scores(after)]
    found = paired_difference([(_scores(before), _scores(after)) for before, after in shared], confidence)
    return Comparison(
        baseline=baseline,
        variant=variant,
        cases=len(shared),
        difference=found.mean,
        interval=found.interval,
        verdict=found.verdict,
        confidence=confidence,
        moved_rules=_moved(
            _pass_rates(each for before, _ in shared for each in before),
            _pass_rates(each for _, after in shared for each in after),
        ),
    )


def _pass_rates(samples: Iterable[Sample]) -> dict[str, float]:
    outcomes: dict[str, list[bool]] = defaultdict(list)
    for sample in samples:
        for rule, passed in sample.rules.items():
            outcomes[rule].append(passed)
    return {rule: fmean(passes) for rule, passes in outcomes.items()}


def _moved(before: Mapping[str, float], after: Mapping[str, float]) -> tuple[MovedRule, ...]:
    moved = (
        MovedRule(rule=rule, baseline=before[rule], variant=after[rule])
        for rule in before.keys() & after.keys()
        if abs(after[rule] - before[rule]) > ROUNDING_NOISE
    )
    return tuple(sorted(moved, key=lambda each: (-abs(each.variant - each.baseline), each.rule)))


def _confounds(experiment: Experiment, models: Mapping[str, str]) -> Iterator[str]:
    def traits(variant: Variant) -> dict[str, object]:
        return {
            "prompt": variant.prompt,
            "system message": variant.system or "",
            "skills": variant.skills,
            "model": models.get(variant.name),
            "max-tokens": variant.max_tokens or Request.max_tokens,
            "command": variant.command,
            "timeout": variant.seconds,
            "folders": variant.folders,
        }

    baseline, *others = experiment.variants
    for variant in others:
        pair = f"'{variant.name}' and '{baseline.name}'"
        changed = [key for key, value in traits(variant).items() if value != traits(baseline)[key]]
        if variant.kind != baseline.kind:
            yield f"{pair} may differ in more than one thing: {variant.kind} against {baseline.kind}"
        elif len(changed) > 1:
            yield f"{pair} differ in more than one thing ({', '.join(changed)}): change one at a time"
        elif not changed:
            yield f"{pair} are the same: any difference is chance"


def _failures(names: Sequence[str], samples: Sequence[Sample]) -> Iterator[str]:
    for name in names:
        own = [each for each in samples if each.variant == name]
        if failed := [each for each in own if each.status == "failed"]:
            yield (
                f"'{name}': {len(failed)} of {len(own)} generations failed and have no score; "
                f"the first, in case '{failed[0].case}': {failed[0].problem}"
            )
    if _scores(samples) and not any(each.status == "scored" for each in samples):
        yield "no generation holds a server, so every score is 0"
    marks = {each.command_score for each in samples} - {None}
    if marks == {0}:
        yield "the scorer's command gave 0 to every generation: check that it works"


def _shortfalls(comparisons: Sequence[Comparison], cases: int) -> Iterator[str]:
    for each in comparisons:
        pair = f"'{each.variant}' and '{each.baseline}'"
        if not each.cases:
            yield f"{pair} have no scored case in common: nothing could be compared"
        elif each.cases < cases:
            yield f"{pair} are compared on the {each.cases} of {cases} cases that both have a score for"
        if each.cases == 1:
            yield f"{pair}: one case gives no interval; add cases"
        elif each.cases and each.interval is None:
            yield f"{pair}: every case moved by the same amount, but so few could by chance; add cases"
