"""The document of `rules`."""

from conformance.checking.manual import Entry, Manual
from conformance.checking.wording import Lang
from conformance.report.json import Json


def rules_document(manual: Manual, lang: Lang = "en") -> Json:
    return {"rules": [_entry(entry, lang) for entry in manual.entries]}


def _entry(entry: Entry, lang: Lang) -> Json:
    rule, wording = entry.rule, entry.rule.wording(lang)
    return {
        "id": rule.id,
        "subject": rule.subject,
        "summary": wording.summary,
        "reason": wording.reason,
        "profiles": {
            name: {"severity": use.severity, "weight": use.points, "cap": use.cap}
            for name, use in entry.uses.items()
        },
        "check": entry.options,
        "examples": {
            language: {"bad": example.bad, "good": example.good, "required_tools": example.required_tools}
            for language, example in rule.examples.items()
        },
    }
