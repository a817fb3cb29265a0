"""Our French is written as a French trainer writes it."""

import re

import pytest

from conformance.checking.engine import check_sources
from conformance.checking.rules import Catalogue
from conformance.checking.settings import load_settings
from conformance.checking.translation import Words, french
from conformance.checking.wording import PARTS, unknown_cases, variants
from conformance.source.tree import Tree

SHIPPED = Catalogue()
CODE = re.compile(r'`[^`]*`|\{[^{}]*\}|"\w+": (?:"\w+")?')
FAULTS = {
    "a straight quote or apostrophe": r"['\"]",
    "a guillemet without its no-break space": r"«(?!\xa0)|(?<!\xa0)»",
    "a mark without its no-break space": r"(?<!\xa0)(?<!https)(?<!data)[:;?!%](?:\s|$)",
    "not the course's term": r"(?i)\b(?:outils?|gabarits?|colonnes|ressources?|gestionnaires?)\b",
    "a plural left to the reader": r"\(s\)",
}


def texts():
    yield from (*french().phrases.values(), *french().fragments.values(), *french().plurals.values())
    yield from french().terms.values()
    yield from (text for table in french().messages.values() for text in table.values())
    wordings = [SHIPPED.rule(rule_id).text["fr"] for rule_id in SHIPPED.ids]
    cases = [case for wording in wordings for case in wording.cases.values()]
    for each in (*wordings, *cases, *unknown_cases("fr").values()):
        yield from (text for part in PARTS for text in variants(getattr(each, part)).values())
    for each in wordings:
        yield from (each.title, each.summary, each.reason, each.student_reason)


@pytest.mark.parametrize("fault", FAULTS)
def test_no_text_has_the_fault(fault):
    assert [text for text in texts() if re.search(FAULTS[fault], CODE.sub("x", text))] == []


def test_quoted_names_take_guillemets_and_stay_as_written():
    code = """
from fastmcp import FastMCP
mcp = FastMCP("shop")
@mcp.tool(name="l'un', 'x : y")
def one(): return 1
@mcp.tool
def two(): return 2
"""
    found = {}
    for lang in ("en", "fr"):
        report = check_sources(Tree.of({"s.py": code}), load_settings(required_tools=["a"], lang=lang))
        [found[lang]] = [each.found for each in report.findings if each.rule == "required-primitives"]
    assert found == {
        "en": "only 'l'un', 'x : y', 'two'",
        "fr": "seulement «\xa0l'un', 'x : y\xa0», «\xa0two\xa0»",
    }


def test_numbers_and_plurals_follow_the_language():
    english, say = Words("en"), Words("fr")
    assert [say.counted(n, "error") for n in (0, 1, 2)] == ["0 erreur", "1 erreur", "2 erreurs"]
    phrase = "{n} {n:point|points}"
    assert [say(phrase, n=n) for n in (0, 1.5, 2)] == ["0 point", "1,5 point", "2 points"]
    assert [english(phrase, n=n) for n in (0, 1, 1.5)] == ["0 points", "1 point", "1.5 points"]
    assert (say.number(0.125, ".1%"), english.number(0.125, ".1%")) == ("12,5\xa0%", "12.5%")
