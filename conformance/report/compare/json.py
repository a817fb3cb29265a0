"""The JSON document of `compare`."""

from conformance.compare.results import Breakdown, Comparison, Results, Sample, VariantResult
from conformance.report.compare.summary import usage
from conformance.report.figures import usage_json
from conformance.report.json import Json


def document(results: Results) -> Json:
    return {
        "experiment": results.name,
        "note": results.note,
        "verdict": results.verdict,
        "scorer": results.scorer,
        "repeats": results.repeats,
        "variants": [_variant(variant) for variant in results.variants],
        "comparisons": [_comparison(comparison) for comparison in results.comparisons],
        "breakdowns": [_breakdown(breakdown) for breakdown in results.breakdowns],
        "cases": [{"id": case.id, "means": case.means} for case in results.cases],
        "generations": [_generation(sample) for sample in results.samples],
        "warnings": list(results.warnings),
        "usage": usage_json(usage(results)),
    }


def _variant(variant: VariantResult) -> Json:
    return {
        "name": variant.name,
        "kind": variant.kind,
        "model": variant.model,
        "mean": variant.mean,
        "lowest": variant.lowest,
        "highest": variant.highest,
        "generations": variant.generations,
        "failed": variant.failed,
        "no_server": variant.no_server,
        "wrapped": variant.wrapped,
        "usage": usage_json(variant.usage),
    }


def _comparison(comparison: Comparison) -> Json:
    interval = comparison.interval
    return {
        "baseline": comparison.baseline,
        "variant": comparison.variant,
        "verdict": comparison.verdict,
        "cases": comparison.cases,
        "difference": comparison.difference,
        "interval": {"low": interval[0], "high": interval[1]} if interval else None,
        "confidence": comparison.confidence,
        "moved_rules": [
            {"id": each.rule, "baseline": each.baseline, "variant": each.variant}
            for each in comparison.moved_rules
        ],
    }


def _breakdown(breakdown: Breakdown) -> Json:
    groups = [{"value": each.value, "cases": each.cases, "means": each.means} for each in breakdown.groups]
    return {"field": breakdown.field, "groups": groups}


def _generation(sample: Sample) -> Json:
    return {
        "variant": sample.variant,
        "case": sample.case,
        "repeat": sample.repeat,
        "status": sample.status,
        "score": sample.score,
        "rules_score": sample.rules_score,
        "judge_score": sample.judge_score,
        "syntax_score": sample.syntax_score,
        "command_score": sample.command_score,
        "rules": sample.rules,
        "wrapped": sample.wrapped,
        "problem": sample.problem,
        "usage": usage_json(sample.usage),
    }
