import pytest

from conformance.checking import check_sources, load_settings
from conformance.source.tree import Tree
from tests.checking.projects import HEAD, SNAKE, labels, tool

IGNORE = f"mcp-conformance: ignore[{SNAKE}] clients call it so"
BAD = tool("findIt")
USUAL = load_settings()
JAVA = """import io.quarkiverse.mcp.server.Tool;
class Shop {
    %s
    @Tool(description = "Look one record up by its exact key.")
    String findIt() { return ""; }
}
"""


def checked(text, settings=USUAL):
    return check_sources(
        Tree.of({"Shop.java": text} if "class Shop" in text else {"s.py": HEAD + text}), settings
    )


def notices(report):
    return [(notice.kind, notice.message, notice.location.line) for notice in report.notices]


@pytest.mark.parametrize(
    "text",
    [
        f"# {IGNORE}\n{BAD}",
        f"# {IGNORE}\n\n# more\n{BAD}",
        BAD.replace("str:", f"str:  # noqa: N802  # {IGNORE}"),
        BAD.replace("tool", f"tool  # {IGNORE}"),
        f"{BAD}# {IGNORE.replace('ignore', 'ignore-file')}",
        f"# {IGNORE.replace(']', ', tools-required] --')}\n{BAD}",
        JAVA % f"// {IGNORE}",
        JAVA % f"/* {IGNORE} */",
        JAVA % f"/** Finds.\n * {IGNORE}\n */",
        JAVA % f"char quote = '\"';\n// {IGNORE}",
    ],
)
def test_a_comment_waives_the_finding_and_leaves_the_score(text):
    report = checked(text)
    assert (report.verdict, report.exit_status, report.findings, report.notices) == ("pass", 0, (), ())
    [waived] = report.waived
    assert (waived.finding.rule, waived.by, waived.reason) == (SNAKE, "comment", "clients call it so")
    assert report.rules[SNAKE] == "pass"
    assert report.score == checked(text.replace("mcp-conformance", "other")).score < 10


@pytest.mark.parametrize(
    "text",
    [
        BAD.replace("tool", f'tool(title="# {IGNORE}")'),
        f'"""\n# {IGNORE}\n"""\n{BAD}',
        f"# we could write {IGNORE}\n{BAD}",
        JAVA % f'String a = "\\" // {IGNORE}";',
        JAVA % f'String a = """\n// {IGNORE}\n""";',
    ],
)
def test_strings_and_prose_waive_nothing(text):
    report = checked(text)
    assert (labels(report), report.notices) == (["findIt"], ())


def test_a_comment_covers_one_declaration_and_one_rule():
    report = checked(f"# {IGNORE}\n@mcp.tool\ndef findIt(): ...\n{tool('getIt')}")
    assert [(found.rule, found.subject.label) for found in report.findings] == [
        ("tool-description", "findIt"),
        (SNAKE, "getIt"),
    ]
    assert report.rules[SNAKE] == "fail"


def test_arguments_are_covered_one_by_one_or_together():
    comment = "# mcp-conformance: ignore[argument-description] plain"
    text = tool("find_it").replace("()", "(\n    a: str,%s\n    b: str,\n)")
    assert labels(checked(text % comment)) == ["find_it.b"]
    assert labels(checked(f"{comment}\n{text % ''}")) == []


@pytest.mark.parametrize(
    ("directive", "message"),
    [
        ("ignore", "a suppression is written 'mcp-conformance: ignore[rule-id] reason'"),
        ("ignore[] why", "a suppression is written 'mcp-conformance: ignore[rule-id] reason'"),
        (f"ignore[{SNAKE}] ...", "this suppression gives no reason"),
        (f"ignore[{SNAKE}s] why", f"unknown rule '{SNAKE}s'; did you mean '{SNAKE}'?"),
        ("ignore[source-parses] why", "a finding of source-parses cannot be suppressed"),
        ("ignore[required-primitives] why", "a finding of required-primitives cannot be suppressed"),
    ],
)
def test_a_malformed_comment_is_reported_and_waives_nothing(directive, message):
    report = checked(f"# mcp-conformance: {directive}\n{BAD}")
    assert (labels(report), notices(report)) == (["findIt"], [("malformed-suppression", message, 3)])


def test_an_unused_comment_is_reported_and_fails_a_strict_run():
    text = f"# {IGNORE}\n{tool('find_it')}"
    report = checked(text)
    assert notices(report) == [("unused-suppression", f"this suppression of {SNAKE} matches no finding", 3)]
    assert report.exit_status == 0
    strict = checked(text, load_settings(strict=True, lang="fr"))
    assert (strict.verdict, strict.exit_status) == ("fail", 1)
    assert "aucun constat" in strict.notices[0].message
    assert checked(text, load_settings("minimal")).notices == ()


def test_a_comment_does_not_lift_a_server_over_the_minimum_score():
    assert checked(f"# {IGNORE}\n{BAD}", load_settings(min_score=10)).verdict == "fail"
