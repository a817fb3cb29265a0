"""The report of `check` as one self-contained page."""

from conformance.checking import Settings
from conformance.checking.translation import Words
from conformance.model.results import Report
from conformance.report.check import summary
from conformance.report.check.folding import folded
from conformance.report.check.remarks import Remark, about, gravest_first, remarks
from conformance.report.html import render_page

_CONTEXT = 120  # characters kept on each side of a span, and of the span itself


def render(report: Report, settings: Settings) -> str:
    return render_page("check/page.html", **page_values(report, settings))


def page_values(report: Report, settings: Settings) -> dict[str, object]:
    """What page.html needs, and so do the pages that extend it."""
    say = Words(settings.lang)
    groups: dict[bool, dict[str, list[Remark]]] = {False: {}, True: {}}
    for remark in gravest_first(folded(remarks(report, settings), say), settings):
        groups[bool(remark.waiver)].setdefault(remark.rule, []).append(remark)
    return {
        "lang": settings.lang,
        "say": say,
        "report": report,
        "settings": settings,
        "summary": summary,
        "active": groups[False],
        # A rule's own group where it has one, else the one that names it.
        "group_of": {rule: key for key, listed in groups[False].items() for it in listed for rule in it.rules}
        | {key: key for key in groups[False]},
        "waived": groups[True],
        "about": about,
        "source_parts": _source_parts,
    }


def _source_parts(remark: Remark) -> list[str]:
    """The line before, inside and after the span."""
    line, span = remark.source_line, remark.location
    start = span.column - 1
    end = span.end_column - 1 if span.end_line == span.line else len(line)
    end = min(end, start + _CONTEXT)
    before = "…" + line[start - _CONTEXT : start] if start > _CONTEXT else line[:start].lstrip()
    after = line[end : end + _CONTEXT].rstrip() + "…" * (len(line) > end + _CONTEXT)
    return [part.replace("\t", " ") for part in (before, line[start:end], after)]
