"""The JSON document of `judge`."""

from conformance.judge.judgement import Judgement, Quote
from conformance.judge.rubric import Rubric
from conformance.report.json import Json


def judgement_document(judgement: Judgement) -> Json:
    return {
        "verdict": "pass" if judgement.passed else "fail",
        "score": judgement.score,
        "spread": judgement.spread if len(judgement.runs) > 1 else None,
        "scores": [run.score for run in judgement.runs],
        "threshold": judgement.rubric.threshold,
        "rubric": judgement.rubric.name,
        "model": judgement.model,
        "dimensions": [
            {
                "id": each.id,
                "title": each.title,
                "maximum": each.maximum,
                "points": each.points,
                "claimed": each.claimed,
                "reason": each.reason,
                "quotes": [_quote(quote) for quote in each.quotes],
            }
            for each in judgement.dimensions
        ],
        "disqualifications": [
            {"id": each.id, "description": each.description, "quote": _quote(each.quote)}
            for each in judgement.disqualifications
        ],
        "flags": [{"kind": flag.kind, "message": flag.message} for flag in judgement.flags],
        "usage": {"input_tokens": judgement.input_tokens, "output_tokens": judgement.output_tokens},
    }


def skipped_document(rubric: Rubric, reason: str) -> Json:
    return {
        "verdict": "skipped",
        "reason": reason,
        "score": None,
        "spread": None,
        "scores": [],
        "threshold": rubric.threshold,
        "rubric": rubric.name,
        "model": None,
        "dimensions": [],
        "disqualifications": [],
        "flags": [],
        "usage": {"input_tokens": 0, "output_tokens": 0},
    }


def _quote(quote: Quote) -> Json:
    location = quote.place and {"path": quote.place.path, "line": quote.place.line}
    return {"text": quote.text, "verified": quote.verified, "location": location}
