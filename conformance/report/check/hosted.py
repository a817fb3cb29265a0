"""Remarks as a code host wants them."""

import json
from collections import Counter
from functools import cache
from hashlib import sha256

from msgspec.structs import replace

from conformance.checking import Settings
from conformance.model.results import Report, Step
from conformance.model.spans import Edit, Span
from conformance.report.check.remarks import Remark, gravest_first, remarks
from conformance.report.check.repository import repository_path


def hosted_remarks(report: Report, settings: Settings) -> list[Remark]:
    """For a code host: the gravest first, fingerprinted, with paths from the root of the repository."""
    path_of = cache(repository_path)

    def moved(span: Span) -> Span:
        return replace(span, path=path_of(span.path))

    seen: Counter[str] = Counter()
    hosted = []
    for remark in sorted(remarks(report, settings), key=lambda each: each.location):
        location = moved(remark.location)
        # No line number and no wording: it survives moved lines and a change of language.
        names = [step.name for step in remark.call_path]
        identity = json.dumps([remark.rule, location.path, remark.subject, remark.level == "unknown", names])
        seen[identity] += 1
        digest = sha256(f"{identity}{seen[identity]}".encode()).hexdigest()[:32]
        steps = tuple(Step(step.name, moved(step.location)) for step in remark.call_path)
        edits = tuple(Edit(moved(edit.span), edit.text) for edit in remark.edits)
        hosted.append(replace(remark, edits=edits, location=location, call_path=steps, fingerprint=digest))
    return gravest_first(hosted, settings)
