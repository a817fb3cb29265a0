"""The sentences and statuses that sum up a report of `check`, whatever its format."""

from collections import Counter

from conformance.checking import Settings
from conformance.checking.translation import Words
from conformance.model.results import Report, ServerReport
from conformance.report.check.folding import folded
from conformance.report.check.remarks import remarks
from conformance.report.check.totals import level_counts
from conformance.report.terminal import safe

_SAFETY_RULES = {"argument-injection", "path-escape"}


def tally(report: Report, settings: Settings, *, folds: bool = True) -> str:
    """What follows the verdict: `2 errors, 1 warning (profile default)`. It counts the entries shown."""
    say = Words(settings.lang)
    listed = remarks(report, settings)
    facts = [level_counts(folded(listed, say) if folds else listed, say) or say("no finding")]
    waivers = Counter(waived.by for waived in report.waived)
    if waivers["comment"]:
        facts.append(say("{count} suppressed by a comment", count=waivers["comment"]))
    if waivers["configuration"]:
        facts.append(say("{count} ignored by path", count=waivers["configuration"]))
    if waivers["baseline"]:
        facts.append(say("{count} in the baseline", count=waivers["baseline"]))
    if not report.servers:
        facts.append(say("no server could be read"))
    elif (count := len(report.servers)) > 1:
        facts.append(say("mean score {score}/10 over {count} servers", score=report.score, count=count))
    profile = say("profile {name}", name=safe(report.profile))
    return (say(";") + " ").join(facts) + f" ({profile})"


def caveat(report: Report, settings: Settings) -> str:
    """Empty unless the verdict could be taken for a pass."""
    say = Words(settings.lang)
    if report.verdict != "incomplete" or settings.strict:
        return ""
    if report.exit_status:
        return say("What is unknown has not passed; a required tool must be confirmed.")
    return say("What is unknown has not passed; --strict makes it exit 1.")


def unchecked_safety(report: Report, settings: Settings) -> str:
    """A pass under the profile that nobody chose must not be taken for safety."""
    if report.profile != "default" or _SAFETY_RULES & report.rules.keys():
        return ""
    say = Words(settings.lang)
    return say("The safety rules did not run; --profile recommended adds them.")


def shown_statuses(server: ServerReport, settings: Settings) -> dict[str, str]:
    """By rule: pass, fail, warning, unknown, waived or n/a."""
    waived = {each.finding.rule for each in server.waived} - {each.rule for each in server.findings}
    errors = {each.rule for each in server.findings if each.status == "fail" and each.severity == "error"}
    shown: dict[str, str] = {}
    for rule_id, status in server.rules.items():
        if rule_id in waived:
            shown[rule_id] = "waived"
        elif status == "fail" and rule_id not in errors:
            shown[rule_id] = "warning"
        else:
            shown[rule_id] = "n/a" if status == "not_applicable" else status
    return shown


def forfeit(rule_id: str, server: ServerReport, settings: Settings) -> str:
    """Why a rule that has no subject costs points, if it does."""
    say = Words(settings.lang)
    if server.rules[rule_id] == "not_applicable" and rule_id in server.forfeited:
        return say("earns nothing without a {kind}", kind=say(settings.zero_without[rule_id]))
    return ""
