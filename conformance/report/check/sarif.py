"""The report of `check` as SARIF 2.1.0, with what GitHub code scanning asks for."""

import os
from importlib.metadata import version
from urllib.parse import quote

from conformance.checking import Settings
from conformance.checking.translation import Words
from conformance.model.results import Report
from conformance.model.spans import Span
from conformance.report.check.hosted import hosted_remarks
from conformance.report.check.remarks import MIN_SCORE, Remark, about
from conformance.report.json import Json, dumps
from conformance.report.rules.markdown import sentence
from conformance.report.terminal import clipped, safe

MOST_RESULTS = 25_000  # GitHub refuses a run that has more
LINE_HASH = "primaryLocationLineHash"
_LONGEST_DESCRIPTION = 1024
# Brackets would make a link, and braces a placeholder (sections 3.11.5 and 3.11.6).
_LITERAL = str.maketrans({"[": "\\[", "]": "\\]", "\\": "\\\\", "{": "{{", "}": "}}"})


def render(report: Report, settings: Settings) -> str:
    return dumps(log(report, settings, hosted_remarks(report, settings)))


def log(report: Report, settings: Settings, remarks: list[Remark]) -> Json:
    say = Words(settings.lang)
    rule_ids = list(dict.fromkeys([*settings.rules, *(remark.rule for remark in remarks)]))
    invocation: Json = {"executionSuccessful": report.exit_status != 2, "exitCode": report.exit_status}
    if (left := len(remarks) - MOST_RESULTS) > 0:
        text = say("{count} more not shown; `--format json` has them all.", count=left)
        invocation["toolExecutionNotifications"] = [{"level": "warning", "message": {"text": text}}]
    driver = {
        "name": "mcp-conformance",
        "version": version("mcp-conformance"),
        "language": settings.lang,
        "rules": [_rule(rule_id, settings) for rule_id in rule_ids],
    }
    run = {
        "tool": {"driver": driver},
        "language": settings.lang,
        "columnKind": "unicodeCodePoints",
        "invocations": [invocation],
        "results": [_result(each, rule_ids.index(each.rule), say) for each in remarks[:MOST_RESULTS]],
        "properties": {"profile": report.profile, "verdict": report.verdict, "score": report.score},
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [run]}


def _rule(rule_id: str, settings: Settings) -> Json:
    summary, reason = about(rule_id, settings)
    summary = sentence(summary)
    other_level = "error" if rule_id == MIN_SCORE else "warning"
    rule = settings.rules.get(rule_id)
    return {
        "id": rule_id,
        "shortDescription": {"text": clipped(summary, _LONGEST_DESCRIPTION)},
        "fullDescription": {"text": clipped(reason or summary, _LONGEST_DESCRIPTION)},
        "help": {"text": f"{summary} {reason}".strip()},
        "defaultConfiguration": {"level": rule.severity if rule else other_level},
    }


def _result(remark: Remark, rule_index: int, say: Words) -> Json:
    unknown = remark.level == "unknown"
    result: Json = {
        "ruleId": remark.rule,
        "ruleIndex": rule_index,
        "level": ("error" if remark.blocks else "note") if unknown else remark.level,
        "message": _message(remark.text(say)),
        "locations": [_location(remark.location)],
        "partialFingerprints": {LINE_HASH: remark.fingerprint, "mcpConformance/v1": remark.fingerprint},
        "properties": {"status": "unknown" if unknown else "fail"},
    }
    if remark.edits:
        result["fixes"] = [_fix(remark)]
    if remark.call_path:
        steps = [
            {"location": _location(step.location) | {"message": _message(safe(step.name))}}
            for step in remark.call_path
        ]
        result["codeFlows"] = [{"threadFlows": [{"locations": steps}]}]
    if remark.waiver:
        suppression = {"kind": "inSource" if remark.waiver.by == "comment" else "external"}
        if remark.waiver.reason:
            suppression["justification"] = safe(remark.waiver.reason)
        result["suppressions"] = [suppression]
    return result


def _fix(remark: Remark) -> Json:
    changes: dict[str, Json] = {}
    for edit in remark.edits:
        place = _location(edit.span)["physicalLocation"]
        change = changes.setdefault(
            edit.span.path, {"artifactLocation": place["artifactLocation"], "replacements": []}
        )
        change["replacements"].append(
            {"deletedRegion": place["region"], "insertedContent": {"text": edit.text}}
        )
    return {"artifactChanges": list(changes.values()), "properties": {"safe": remark.safe}}


def _message(text: str) -> Json:
    return {"text": text.translate(_LITERAL)}


def _location(span: Span) -> Json:
    region = {
        "startLine": span.line,
        "startColumn": span.column,
        "endLine": span.end_line,
        "endColumn": span.end_column,
    }
    return {
        "physicalLocation": {"artifactLocation": {"uri": quote(os.fsencode(span.path))}, "region": region}
    }
