"""What the student's page and the page of the class say."""

import html
import re
from decimal import Decimal
from typing import get_args

import pytest
from msgspec.structs import replace

from conformance.checking import check_sources
from conformance.checking.rules import Catalogue
from conformance.checking.settings import load_settings
from conformance.checking.translation import Words
from conformance.checking.wording import unknown_cases
from conformance.grade.flags import flag
from conformance.grade.results import Detail, Flag, FlagKind, Grades, KeptReports, Part, Run, Submission
from conformance.grade.totals import totalled
from conformance.report.grade.breakdown import deductions
from conformance.report.grade.html import class_page, feedback_page
from conformance.report.grade.summary import own_concerns, student_reason
from conformance.source.tree import Tree
from tests.grade.classroom import DEFECTS, java_project, python_project

CATALOGUE = Catalogue()
RULES = {rule_id: CATALOGUE.rule(rule_id) for rule_id in CATALOGUE.ids}
TRAINERS_WORDS = re.compile(
    r"(?<![\w-])--[a-z]|\bmax-files?\b|ignore\[|suppression comment|de suppression|"
    r"baseline|`inspect`|mcp-conformance|"
    r"\b(?:options?|profile?s?|configuration|prefix|préfixe)\b"
)
JAVA_WORDS = r"\bJava\b|pom\.xml|System\.err|@[A-Z]"
PYTHON_WORDS = r"Python|(?i:fastmcp)|docstring|decorator|décorateur|@mcp|pyproject|Annotated|asyncio"
FOREIGN_WORDS = {
    "java/quarkus": PYTHON_WORDS + r"|Spring|spring\.|@Mcp(?!Server)|@Component",
    "java/spring-ai": PYTHON_WORDS + r"|(?i:quarkus)|@ToolArg|@ResourceTemplate|@ApplicationScoped",
    "python/mcp": JAVA_WORDS + r"|(?i:quarkus|spring)|fastmcp \d",
    "python/fastmcp": JAVA_WORDS + r"|(?i:quarkus|spring)",
}
# Faults that one framework or language alone can have, whose advice is therefore never read by another.
OWN_CASES = {
    "java/spring-ai": {"not-wired", "no-tool", "reactive-on-sync", "plain-on-async"},
    "java/quarkus": {"not-indexed", "server-bindings"},
    "python/": {"unwrapped", "bare-decorator"},
}


def marked(files, *, others=(), runs=(), scale=20.0, step=0.01, lang="en"):
    settings = load_settings("workshop", lang=lang).distrusting()
    report = check_sources(Tree.of(files), settings)
    score = min([report.score, *(run.cap for run in runs if run.cap is not None)])
    own = Part(kind="rules", weight=round(1 - sum(part.weight for part in others), 6), score=score)
    entry = Submission(name="Zoé", status="graded", report=report, parts=(own, *others), runs=runs)
    entry = totalled(entry, scale, step)
    return entry, Grades(submissions=(entry,), scale=scale, profile="workshop", lang=lang, settings=settings)


def text_of(page, section=None):
    pattern = rf'<section id="{section}">(.*?)</section>' if section else r"</h1>(.*)</main>"
    found = re.search(pattern, page, re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", found[1])).split())


def broken_project():
    return python_project("camel") | {"extra.py": "def broken(:\n"}


def test_the_page_goes_from_full_marks_to_the_mark():
    entry, grades = marked(python_project("camel", "undeclared"), step=0.5)
    assert text_of(feedback_page(entry, grades), "points").replace("\u2212", "-") == (
        "Where the points went Full marks 20 Tool names in snake_case passed: 1 of 2 -1.67 "
        "MCP dependency not met -1.11 Rounding -0.22 Mark 17"
    )


@pytest.mark.parametrize(("scale", "step"), [(20.0, 0.01), (20.0, 0.5), (100.0, 1.0), (7.0, 0.25)])
def test_the_lines_add_up_and_rounding_hides_nothing(scale, step):
    scorer = Part(kind="scorer", weight=0.3, score=6.67)
    failed = Run(kind="build", passed=False, error="boom", cap=3.0)
    for files in (broken_project(), *(python_project(*each) for each in DEFECTS[::2])):
        for extra in ({}, {"others": (scorer,)}, {"others": (scorer,), "runs": (failed,)}):
            entry, grades = marked(files, scale=scale, step=step, **extra)
            lost = deductions(entry, grades)
            assert Decimal(str(scale)) - sum(each.points for each in lost) == Decimal(str(entry.mark))
            assert all(abs(it.points) <= step / 2 if it.kind == "rounding" else it.points > 0 for it in lost)


def test_the_parts_are_given_on_the_scale():
    scorer = Part(kind="scorer", weight=0.3, score=5.0)
    page = text_of(feedback_page(*marked(python_project(), others=(scorer,))))
    assert "17 / 20 Mark 14 / 14 Your server (70% of the mark) 3 / 6 Your scorer" in page


def test_the_parts_add_up_to_the_mark():
    scorer = Part(kind="scorer", weight=0.3, score=0.0)
    page = text_of(feedback_page(*marked(python_project("camel"), others=(scorer,), scale=100.0)))
    assert "64.17 / 100 Mark 64.17 / 70 Your server" in page


def test_a_cap_is_given_on_the_scale():
    entry, grades = marked(broken_project())
    cap = deductions(entry, grades)[-1]
    assert (cap.kind, cap.title) == ("cap", "Syntax")
    assert cap.why == f"this fault caps the mark at {entry.mark:g}/20"
    failed = Run(kind="build", passed=False, error="boom", cap=4.0)
    entry, grades = marked(
        python_project(), runs=(failed,), others=(Part(kind="judge", weight=0.5, score=9),)
    )
    assert [(it.title, it.why, it.points) for it in deductions(entry, grades)] == [
        ("The build", "this fault caps the server's part of the mark at 4/10", 6),
        ("Model judge", "9 / 10", 1),
    ]


def student_texts(lang, language="", framework=""):
    """Each rule's words in each case, as the rule, the case and the text."""
    settings = replace(load_settings("workshop", lang=lang), rules=RULES)
    for rule in RULES.values():
        wording = rule.wording(lang)
        yield rule.id, "", f"{wording.title} {wording.summary} {student_reason(rule.id, settings)}"
        for name, case in {"": None, **unknown_cases(lang), **wording.cases}.items():
            parts = wording.phrase({}, case, language=language, framework=framework, student=True)
            yield rule.id, name, parts["fix"]
            yield rule.id, name, re.sub(r"prefix|préfixe", "", " ".join(parts.values()))


@pytest.mark.parametrize("lang", ["en", "fr"])
@pytest.mark.parametrize("server", FOREIGN_WORDS)
def test_no_rule_speaks_of_the_trainers_options_or_of_another_framework(server, lang):
    foreign = {case for owner, cases in OWN_CASES.items() if not server.startswith(owner) for case in cases}
    for rule_id, case, text in student_texts(lang, *server.split("/")):
        assert not TRAINERS_WORDS.search(text), (rule_id, case)
        assert case in foreign or not re.search(FOREIGN_WORDS[server], text), (rule_id, case)


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_every_rule_has_a_short_title_of_its_own(lang):
    titles = [rule.wording(lang).title for rule in RULES.values()]
    assert len(set(titles)) == len(titles)
    assert all(0 < len(title) <= 45 for title in titles)


@pytest.mark.parametrize("lang", ["en", "fr"])
@pytest.mark.parametrize("kind", get_args(FlagKind))
def test_no_flag_sends_a_student_to_the_trainers_options(kind, lang):
    entry = Submission(name="Zoé", status="graded", flags=(flag(kind, lang, "x"),))
    assert not TRAINERS_WORDS.search(" ".join(own_concerns(entry, Words(lang))))


@pytest.mark.parametrize("lang", ["en", "fr"])
@pytest.mark.parametrize(
    ("project", "server", "advice"),
    [
        (java_project, "java/quarkus", "@ResourceTemplate(uriTemplate"),
        (python_project, "python/fastmcp", "@mcp.resource("),
    ],
)
def test_a_whole_page_is_for_its_own_student(project, server, advice, lang):
    unmarked = Part(kind="judge", weight=0.2, score=None, note="set LLM_ENDPOINT")
    entry, grades = marked(project(*DEFECTS[-1]), others=(unmarked,), lang=lang)
    flags = (Flag("copy", "the same as Bob"), Flag("judge-error", unmarked.note))
    page = text_of(feedback_page(replace(entry, flags=flags), grades))
    assert advice in page
    assert "`" not in page
    assert not re.search(f"{FOREIGN_WORDS[server]}|{TRAINERS_WORDS.pattern}|Bob|LLM_", page)


def test_output_is_shown_line_by_line_and_stays_text():
    runs = (
        Run(kind="build", passed=False, error="A.java:3: error\n\tList<b> x", cap=4.0),
        Run(kind="suite", passed=False, cases=(Detail(name="finds", earned=0, possible=1, note="got 3"),)),
    )
    scorer = Part(kind="scorer", weight=0.3, score=0.0, note="red baseline\nexpected: <1>\nbut was: <2>")
    page = feedback_page(*marked(python_project(), runs=runs, others=(scorer,)))
    assert "<span>A.java:3: error</span><span>    List&lt;b&gt; x</span>" in page
    assert "the build accepts the code" not in text_of(page, "passed")
    assert "<span>expected: &lt;1&gt;</span><span>but was: &lt;2&gt;</span>" in page
    assert text_of(page, "suite").endswith("finds got 3")


def test_our_words_round_a_failure_are_in_french():
    case = Detail(name="map", earned=0, possible=1, note="expected 'geo' in the response, found 'x'")
    runs = (
        Run(kind="build", passed=False, error="exit status 1: boom", cap=4.0),
        Run(kind="suite", passed=False, cases=(case,)),
    )
    entry, grades = marked(python_project(), runs=runs, lang="fr")
    page = feedback_page(entry, grades)
    assert text_of(page, "build").endswith("code de sortie 1 : boom")
    assert "dans la réponse, trouvé" in text_of(page, "suite")
    assert text_of(class_page(grades, ["z"]), "broken").endswith("code de sortie 1 : boom")


def test_the_page_of_the_class_lists_what_needs_the_trainer():
    good, grades = marked(python_project())
    built, _ = marked(python_project(), runs=(Run(kind="build", passed=False, error="boom", cap=4.0),))
    kept = KeptReports(state="red-then-green", message="Red, then green.")
    submissions = (
        replace(good, name="Ann", flags=(Flag("copy", "the same as Zoé"),), kept_reports=kept),
        replace(built, name="Bob", flags=(flag("does-not-build", "en", "boom"),)),
        replace(marked(broken_project())[0], name="Eve"),
    )
    page = class_page(replace(grades, submissions=submissions), ["a", "b", "e"])
    assert text_of(page, "broken").startswith("Servers that do not build or start Bob boom Eve extra.py:1:")
    assert text_of(page, "copies").endswith("Ann : the same as Zoé")
    assert text_of(page, "kept-reports").endswith("Ann : Red, then green.")
    assert 'id="concerns"' not in page
    assert "Bob 8 The build (cap) \u221212 Eve" in text_of(page, "students")
    assert re.search(r"Tool names in snake_case [^/]* 2 / 3 Eve", text_of(page, "rules"))
