import json
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
from click.testing import CliRunner
from jsonschema import Draft4Validator
from junitparser import JUnitXml
from markdown_it import MarkdownIt
from msgspec.structs import replace

from conformance.checking import check_sources, load_settings
from conformance.cli import main
from conformance.cli.outputs import FORMATS, Output, write_outputs
from conformance.model.results import Notice, Step, Waived

SARIF = Draft4Validator(
    json.loads((Path(__file__).parents[1] / "schemas/sarif-2.1.0-rtm.5.json").read_bytes())
)
OPENING = 'import os\nfrom fastmcp import FastMCP\nmcp = FastMCP("shop")\n'
GOOD = OPENING + '@mcp.tool\ndef find():\n    """Look an item up by its code."""\n'
UNKNOWN = OPENING + '@mcp.tool(description=os.environ["TEXT"])\ndef find(): ...\n'
FLAWED = (
    OPENING
    + """
def load():
    return open("a.json").read() + open("b.json").read()
@mcp.tool
def findItem():
    return load()
"""
)
HOSTILE = (
    "::error::x\n::stop-commands::y\r##[error]z %0A \x1b[2J\x00\x9b\ud800\uffff\u202e [red] ]]> &amp; "
    "</code><script>alert(1)</script><img src=x> `` ` | **b** [a](https://example.com) @team {0} \\"
)


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    (tmp_path / "my shop").mkdir()
    monkeypatch.chdir(tmp_path / "my shop")
    Path("server.py").write_text(FLAWED)
    return tmp_path / "my shop/server.py"


def check(form, *options, path="."):
    return CliRunner().invoke(main, ["check", path, "--format", form, *options])


def results(text):
    document = json.loads(text)
    SARIF.validate(document)
    return document["runs"][0]["results"]


def cases(text):
    return [case for suite in JUnitXml.fromstring(text.encode()) for case in suite]


def rendered(form, change, lang="en"):
    """The report of the flawed server, with `change(server report, a finding)` made to it."""
    settings = replace(load_settings(), lang=lang)
    report = check_sources(["."], settings)
    report = replace(report, servers=(change(report.servers[0], report.findings[0]),))
    notice = Notice("unused-suppression", HOSTILE, report.findings[0].location)
    write_outputs([Output(form, "out")], replace(report, notices=(notice,)), settings)
    return Path("out").read_bytes().decode()


def hostile(server, found):
    span = replace(found.location, path="a,b:" + HOSTILE.replace("\ud800", "\udc80").replace("\0", ""))
    found = replace(
        found,
        **dict.fromkeys(("message", "expected", "found", "fix", "source_line"), HOSTILE),
        subject=replace(found.subject, label=HOSTILE),
        location=span,
        call_path=(Step(HOSTILE, span),),
    )
    return replace(server, name=HOSTILE, findings=(found, found), waived=(Waived(found, "comment", HOSTILE),))


@pytest.mark.parametrize(
    ("source", "options", "status"),
    [
        (GOOD, "", 0),
        (FLAWED, "", 1),
        (UNKNOWN, "", 0),
        (UNKNOWN, "--strict", 1),
        (UNKNOWN, "--min-score 10", 1),
        ("def broken(:\n" + GOOD, "", 1),
        ("x = 1\n", "", 2),
    ],
    ids=["good", "flawed", "unknown", "strict", "score", "broken", "none"],
)
def test_every_format_gives_the_same_status_and_shows_its_cause(server, source, options, status):
    server.write_text(source)
    runs = {form: check(form, *options.split()) for form in FORMATS}
    assert {form: run.exit_code for form, run in runs.items()} == dict.fromkeys(FORMATS, status)
    if status == 2:
        assert not any(run.stdout for run in runs.values())
        return
    assert any(case.is_failure for case in cases(runs["junit"].stdout)) == status
    assert any(each["level"] == "error" for each in results(runs["sarif"].stdout)) == status
    assert any(each["severity"] == "major" for each in json.loads(runs["gitlab"].stdout)) == status
    assert ("::error " in runs["github"].stdout) == status


def test_an_unknown_is_never_a_pass(server):
    server.write_text(UNKNOWN)
    (case,) = [case for case in cases(check("junit").stdout) if case.name.startswith("tool-description")]
    assert case.is_skipped
    for form in ("sarif", "github", "gitlab"):
        assert "unknown: " in check(form).stdout
    for form in ("text", "markdown", "html"):
        assert "What is unknown has not passed" in check(form).stdout


def test_sarif_has_call_paths_and_paths_from_the_repository_root():
    (first, *_) = [each for each in results(check("sarif").stdout) if each["ruleId"] == "adapter-data-access"]
    place = first["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("my%20shop/server.py", 6)
    steps = [
        step["location"]["message"]["text"] for step in first["codeFlows"][0]["threadFlows"][0]["locations"]
    ]
    assert "findItem" in steps[0]
    assert "load" in steps[1]


def test_fingerprints_differ_and_survive_moved_lines_folder_and_language(server, monkeypatch):
    before = json.loads(check("gitlab").stdout)
    server.write_text("\n\n" + FLAWED)
    monkeypatch.chdir("..")
    after = json.loads(check("gitlab", "--lang", "fr", path="my shop").stdout)
    prints = [each["fingerprint"] for each in before]
    assert prints == [each["fingerprint"] for each in after]
    assert len(set(prints)) == len(prints) >= 3
    assert {each["location"]["path"] for each in before + after} == {"my shop/server.py"}


@pytest.mark.parametrize("form", FORMATS)
def test_no_control_character_gets_through(form):
    text = rendered(form, hostile)
    assert "alert(1)" in text
    assert text.replace("\n", "").replace("\xa0", "").isprintable()


def test_code_scanning_gets_no_waived_finding_and_no_line_hash():
    whole, uploaded = (results(rendered(form, hostile)) for form in ("sarif", "code-scanning"))
    for each in whole:
        assert each["partialFingerprints"].pop("primaryLocationLineHash")
    assert uploaded == [each for each in whole if "suppressions" not in each] != whole
    assert len({each["partialFingerprints"]["mcpConformance/v1"] for each in uploaded}) == 3


def test_hostile_text_in_sarif_and_junit():
    found = results(rendered("sarif", hostile))
    assert len({each["partialFingerprints"]["primaryLocationLineHash"] for each in found}) == 4
    assert "\\[a\\](https://example.com) @team {{0}}" in found[0]["message"]["text"]
    assert [each["suppressions"][0]["kind"] for each in found if "suppressions" in each] == ["inSource"]
    listed = cases(rendered("junit", hostile))
    assert len({(case.classname, case.name) for case in listed}) == len(listed)
    assert ["<script>" in case.result[0].text for case in listed if case.is_failure] == [True, True]


def test_hostile_text_makes_no_workflow_command():
    *commands, closing = rendered("github", hostile).splitlines()
    shape = r"::(error|warning) title=[\w-]+,file=[^,:]+(,\w+=\d+)+::.+"
    assert [bool(re.fullmatch(shape, line)) for line in commands] == [True] * 3
    assert "%250A" in commands[0]
    assert closing.startswith("fail: 2 errors, 1 warning; 1 suppressed by a comment")
    for form in ("text", "json", "sarif", "gitlab"):
        assert not re.search(r"^\s*::|##\[", rendered(form, hostile), re.MULTILINE)


def test_hostile_text_stays_in_markdown_code_spans():
    blocks = MarkdownIt("gfm-like", {"linkify": False}).parse(rendered("markdown", hostile))
    inline = [token for block in blocks for token in block.children or ()]
    assert {token.type for token in inline} == {"text", "code_inline", "strong_open", "strong_close"}
    assert {token.type for token in inline if re.search("@team|example|script>", token.content)} == {
        "code_inline"
    }


def test_hostile_text_makes_no_html_element():
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append(tag)
    parser.feed(rendered("html", hostile))
    assert (tags.count("script"), tags.count("img")) == (1, 0)


def test_markdown_fits_a_comment_and_says_what_it_left_out():
    def many(server, found):
        return replace(server, findings=(replace(found, found="é" * 5000),) * 500)

    text = rendered("markdown", many)
    assert len(text.encode()) < 65_536
    assert text.count("- **warning**") == 1
    assert text.count("- **error**") + int(re.search(r"(\d+) more not shown", text)[1]) == 500


@pytest.mark.parametrize("form", ["text", "junit", "github", "markdown", "html"])
def test_french_reports_keep_no_english_word(form):
    text = re.sub(
        r"<style>.*?</style>|<script>.*?</script>", "", check(form, "--lang", "fr").stdout, flags=re.S
    )
    assert "attendu" in text
    assert not re.findall(
        r"\b(expected|found|fix|call path|(?<!--)profile|errors\b(?!=)|Findings|Rules)\b", text
    )


def test_a_suppressed_finding_is_shown_as_waived_and_never_as_a_pass(server):
    comment = "# mcp-conformance: ignore-file[tool-name-snake-case] clients rely on it\n"
    server.write_text(comment + GOOD.replace("find", "findItem"))
    (waived,) = json.loads(check("json").stdout)["waived"]
    assert (waived["subject"], waived["by"], waived["reason"]) == (
        "findItem",
        "comment",
        "clients rely on it",
    )
    (result,) = results(check("sarif").stdout)
    assert result["suppressions"] == [{"kind": "inSource", "justification": "clients rely on it"}]
    assert [case.is_skipped for case in cases(check("junit").stdout) if "snake" in case.name] == [True]
    assert json.loads(check("gitlab").stdout) == []
    assert "waived   tool-name-snake-case" in check("text").stdout


def test_an_unused_suppression_fails_junit_only_when_it_fails_the_run(server):
    server.write_text("# mcp-conformance: ignore-file[tool-name-snake-case] clients rely on it\n" + GOOD)
    assert [each["kind"] for each in json.loads(check("json").stdout)["notices"]] == ["unused-suppression"]
    for options, status in (([], 0), (["--strict"], 1)):
        run = check("junit", *options)
        assert run.exit_code == sum(case.is_failure for case in cases(run.stdout)) == status
