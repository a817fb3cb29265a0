"""The changes as JSON."""

from conformance.contract.changes import Comparison
from conformance.report.json import json_text, location_json


def render(comparison: Comparison) -> str:
    changes = [
        {
            "server": each.server,
            "subject": each.subject,
            "kind": each.kind,
            "message": each.message,
            "location": location_json(each.location),
        }
        | (dict(zip(("old_text", "new_text"), each.texts, strict=True)) if each.texts else {})
        for each in comparison.changes
    ]
    return json_text({"verdict": comparison.verdict, "changes": changes})
