"""A finding's fix is one that can be acted on."""

import re

import msgspec
import pytest
from click.testing import CliRunner

from conformance.checking import check_sources, load_settings
from conformance.checking.rules import Catalogue
from conformance.checking.wording import Case, variants
from conformance.cli import main
from conformance.source.tree import Tree

SERVER = """
from mcp.server.fastmcp import FastMCP
mcp = FastMCP("catalogue")
{decorator}
def find_service(name: str) -> str:
    '''Find one service by its exact name.

    Args:
        name: Exact name, such as billing.
    '''
"""


def fix(rule, decorator, lang):
    tree = Tree.of({"server.py": SERVER.format(decorator=decorator)})
    (finding,) = (it for it in check_sources(tree, load_settings(lang=lang)).findings if it.rule == rule)
    return finding.fix


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_a_missing_argument_description_says_where_to_write_it(lang):
    advice = fix("argument-description", "@mcp.tool()", lang)
    assert "Annotated[T, Field(description=...)]" in advice
    assert "@ToolArg" not in advice
    assert "fastmcp" not in advice


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_a_bare_decorator_is_told_to_add_parentheses(lang):
    assert "@mcp.tool()" in fix("tool-name-portable", "@mcp.tool", lang)
    assert "@mcp.tool()" not in fix("tool-name-portable", "@mcp.tool(name=input())", lang)


@pytest.mark.parametrize(
    ("language", "framework", "advice"),
    [
        ("java", "quarkus", "(`@Blocking`)"),
        ("java", "spring-ai", "(`subscribeOn`)"),
        ("python", "mcp", "(`asyncio.to_thread`)"),
        ("", "", "to a thread"),
    ],
)
def test_the_most_exact_advice_applies(language, framework, advice):
    wording = Catalogue().rule("blocking-call").wording()
    assert wording.phrase({}, language=language, framework=framework)["fix"].endswith(advice)


def test_advice_names_no_language_and_french_has_every_variant():
    shipped = Catalogue()
    for rule in map(shipped.rule, shipped.ids):
        english, french = ({"": rule.text[lang], **rule.text[lang].cases} for lang in ("en", "fr"))
        for name, case in english.items():
            assert variants(case.fix).keys() == variants(french[name].fix).keys(), rule.id
            assert not re.search(r"\b(Python|Java)\b", f"{case.fix} {french[name].fix}"), rule.id


@pytest.mark.parametrize(
    ("table", "error"),
    [
        ({"java": "a"}, "needs the key 'default'"),
        ({"default": "a", "jav/quarkus": "b"}, "did you mean 'java'"),
    ],
)
def test_a_table_of_advice_with_wrong_keys_is_refused(table, error):
    with pytest.raises(msgspec.ValidationError, match=error):
        msgspec.convert({"fix": table}, Case)


def test_the_page_of_a_rule_shows_all_its_advice():
    page = CliRunner().invoke(main, ["rules", "argument-description"]).output
    assert "fix (missing, java/quarkus): say what the value means, with `@ToolArg" in page
    assert "fix (missing, python): say what the value means, with `Annotated" in page


@pytest.mark.parametrize(
    ("call", "does"),
    [
        ("os.unlink(name)", "deletes files"),
        ("open(name)", "reads files"),
        ("open(name, 'w')", "writes files"),
        ("open('a', name)", "accesses files"),
        ("os.system('ls')", "starts a process"),
    ],
)
def test_a_finding_says_what_the_call_does(call, does):
    source = "import os" + SERVER.format(decorator="@mcp.tool()") + f"    {call}\n"
    findings = check_sources(Tree.of({"server.py": source}), load_settings()).findings
    (message,) = (it.message for it in findings if it.rule == "adapter-data-access")
    assert message.endswith(f"' {does} itself")
