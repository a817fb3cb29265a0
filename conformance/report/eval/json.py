"""The JSON document of `eval`."""

import json
from typing import Any

from conformance.evals.results import Attempt, Call, CaseResult, CriticDetail, Results, counts, mean_score
from conformance.report.eval.summary import columns, verdict
from conformance.report.figures import usage_json
from conformance.report.json import Json


def document(results: Results) -> Json:
    return {
        "suite": results.suite,
        "verdict": verdict(results),
        "scripted": any(case.scripted for case in results.cases),
        "models": [{"name": model.name, "scripted": model.scripted} for model in results.models],
        "tracks": [{"name": name, "baseline": name in results.baseline_tracks} for name in results.tracks],
        "totals": [
            {"model": each.model, "track": each.track, "score": mean_score(each.cases)}
            | {"counts": counts(each.cases)}
            for each in columns(results)
        ],
        "cases": [_case(case) for case in results.cases],
        "notes": list(results.notes),
        "usage": usage_json(results.usage),
    }


def _case(case: CaseResult) -> Json:
    return {
        "name": case.case,
        "kind": case.kind,
        "model": case.model,
        "scripted": case.scripted,
        "track": case.track,
        "status": case.status,
        "score": case.score,
        "deviation": case.deviation,
        "user": case.user,
        "expected": [{"name": call.name, "arguments": _strict(call.arguments)} for call in case.expected],
        "repeats": [_attempt(attempt) for attempt in case.repeats],
    }


def _attempt(attempt: Attempt) -> Json:
    return {
        "status": attempt.status,
        "score": attempt.score,
        "calls": [_call(call) for call in attempt.calls],
        "response": attempt.response,
        "critics": [_critic(detail) for detail in attempt.details],
        "checks": [{"name": c.name, "status": c.status, "reasons": list(c.reasons)} for c in attempt.checks],
        "reasons": list(attempt.reasons),
        "error_kind": attempt.error_kind,
        "usage": usage_json(attempt.usage),
    }


def _call(call: Call) -> Json:
    return {
        "name": call.name,
        "arguments": _strict(call.arguments),
        "malformed_arguments": call.malformed_arguments,
        "result": call.result,
    }


def _critic(detail: CriticDetail) -> Json:
    return {
        "tool": detail.tool,
        "argument": detail.argument,
        "critic": detail.critic,
        "expected": _strict(detail.expected),
        "actual": _strict(detail.actual),
        "credit": detail.credit,
        "weight": detail.weight,
    }


def _strict(value: object) -> Any:
    """TOML's dates, and a NaN or an infinity, which JSON lacks, become strings."""
    return json.loads(json.dumps(value, default=_iso), parse_constant=str)


def _iso(value: Any) -> str:
    return str(value.isoformat() if hasattr(value, "isoformat") else value)
