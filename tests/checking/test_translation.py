"""The French catalogue holds exactly what the code and the templates say."""

import ast
import re
from pathlib import Path
from typing import get_args

import conformance
from conformance.checking import baseline
from conformance.checking.translation import Words, french
from conformance.grade import kept_reports
from conformance.grade.flags import MESSAGES
from conformance.grade.running import _NOBODY_PASSES
from conformance.report.check import remarks
from conformance.report.grade.summary import PART_NAMES
from conformance.source.data import shipped

PACKAGE = Path(conformance.__file__).parent
NODES = [node for file in PACKAGE.rglob("*.py") for node in ast.walk(ast.parse(file.read_bytes()))]
SPEAKER = re.compile(r"(?:say|self\._say|Words\(.*\))(\.label|\.counted)?")
TEMPLATE_CALL = re.compile(r"""\bsay(?:\.\w+)?\((?:"[^"]*"|'[^']*'|[^()"']|\([^()]*\))*\)""")
VERDICTS = ("pass", "fail", "incomplete")
# What each expression that is not a literal may hold. A new expression fails the test until it is listed.
COMPUTED = {
    "message": _NOBODY_PASSES.values(),
    "_STALE": [baseline._STALE],
    "MESSAGES[state]": kept_reports.MESSAGES.values(),
    "MESSAGES[kind]": MESSAGES.values(),
    "_OTHER_SUMMARIES.get(rule_id, rule_id)": remarks._OTHER_SUMMARIES.values(),
    **dict.fromkeys(["report.verdict", "server.verdict"], VERDICTS),
    **dict.fromkeys(["level", "remark.level", "severity", "use.severity"], get_args(remarks.Level)),
    **dict.fromkeys(["PART_NAMES[kind]", "PART_NAMES[part.kind]"], PART_NAMES.values()),
    **dict.fromkeys(
        ["part_names[part.kind]", "part_names[each.key]"],
        (*PART_NAMES.values(), "Your server", "Your scorer"),
    ),
    **dict.fromkeys(["state(each)", "state(submission)"], ("graded", "unreadable", "no mark")),
    "settings.zero_without[rule_id]": ["tool", "template", "prompt"],
    "status": ["pass", "fail", "warning", "unknown", "waived", "n/a"],
    "label": ["expected", "found", "fix", "undecided", "also for", "Mean", "Median"],
    "title": ["Name", "Moodle id", "Status", "Mark", "Out of"],
}


def phrases(node):
    if isinstance(node, ast.IfExp):
        return [*phrases(node.body), *phrases(node.orelse)]
    return [node.value] if isinstance(node, ast.Constant) else COMPUTED[ast.unparse(node)]


def placeholders(text):
    return sorted(re.findall(r"{(\w*)(?::[^|}]*)?}", text))


def test_the_catalogue_holds_every_phrase_that_is_said_and_no_other():
    pages = "".join(file.read_text("utf-8") for file in PACKAGE.rglob("*.html"))
    in_pages = [node for call in TEMPLATE_CALL.findall(pages) for node in ast.walk(ast.parse(call))]
    said = {
        phrase
        for call in (*NODES, *in_pages)
        if isinstance(call, ast.Call) and (speaker := SPEAKER.fullmatch(ast.unparse(call.func)))
        for phrase in phrases(call.args[1 if speaker[1] == ".counted" else 0])
    }
    assert said == set(french().phrases)
    for english, translation in french().phrases.items():
        assert placeholders(english) == placeholders(translation), english


def test_every_fragment_is_part_of_a_message():
    texts = "\n".join(str(node.value) for node in NODES if isinstance(node, ast.Constant))
    # Parts that a message takes from the system, or fills in.
    variable = r"{n?}|^(?:RAR|7z)|\b1\b|s$|Permission denied|File name too long|No space left on device"
    for english, translation in french().fragments.items():
        assert placeholders(english.replace("{n}", "{}")) == placeholders(translation), english
        assert all(part.strip() in texts for part in re.split(variable, english)), english


def test_every_term_and_message_is_one_of_ours():
    data = [*shipped("mutants").rglob("*.toml"), *shipped("rules").glob("rubrics/*.toml")]
    texts = [str(node.value) for node in NODES if isinstance(node, ast.Constant)]
    known = "\n".join([*texts, *(file.read_text("utf-8") for file in data)])
    assert [
        term for term in french().terms if term not in known and term.replace(" ", "_") not in known
    ] == []
    words = set(re.findall(r"[a-z]+", known.lower()))
    for table in french().messages.values():
        for english, translation in table.items():
            assert set(re.findall(r"[a-z]{2,}", english.lower())) <= words, english
            gaps = re.findall(r"{[wnme]?}", english)
            used = re.findall(r"{(\d?)}", translation)
            assert len(gaps) == (used.count("") or len(set(used))), english


def test_english_does_not_load_the_catalogue():
    french.cache_clear()
    say = Words("en")
    assert (say.label("fix"), say.counted(0, "error"), say.error("NUL byte")) == (
        "fix:",
        "0 errors",
        "NUL byte",
    )
    assert french.cache_info().currsize == 0
