import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from conformance import languages
from conformance.checking import Settings, check_sources, fixes
from conformance.checking.fixes import proposals, trial
from conformance.checking.fixes.plans import Plan, Rewrite
from conformance.checking.fixes.proposals import Proposal
from conformance.checking.rules import Catalogue
from conformance.cli.check import command
from conformance.model.errors import UsageError
from conformance.model.spans import Edit, Span
from conformance.source.tree import Tree

SHIPPED = Catalogue()
FIXABLE = (
    "argument-description",
    "stdout-on-stdio",
    "hidden-text",
    "sdk-version-range",
    "tool-name-snake-case",
)
HEAD = 'from mcp.server.fastmcp import FastMCP\n\nmcp = FastMCP("shelf")\n'
SAID = "Exact title of the book"
FIELD = f'Field(description="{SAID}")'


def tool(name="find", parameter="title: str", body="return title", said=SAID):
    docstring = f'"""Find one book on the shelf.\n\n    Args:\n        title: {said}\n    """'
    return f"\n@mcp.tool()\ndef {name}({parameter}) -> str:\n    {docstring}\n    {body}\n"


def mended(files, rules=FIXABLE, unsafe=False):
    settings, tree = Settings(profile="example", rules={it: SHIPPED.rule(it) for it in rules}), Tree.of(files)
    done = trial.mend(tree, settings, check_sources(tree, settings).findings, unsafe=unsafe)
    return {name: file.text for name, file in done.tree.files.items()}


def fixed(text, **options):
    return mended({"server.py": text}, **options)["server.py"]


def check(*flags):
    return CliRunner().invoke(command, [".", "--jobs", "1", *flags])


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("requirements.txt").write_text("mcp>=1.9,<2\n")
    Path("server.py").write_text(HEAD + tool())
    return Path("server.py")


@pytest.mark.parametrize(
    ("rule", "language"),
    [(rule, name) for rule in SHIPPED.ids for name, it in SHIPPED.rule(rule).examples.items() if it.fixed],
)
def test_an_example_shows_the_fixed_text(rule, language):
    example = SHIPPED.rule(rule).examples[language]
    assert mended(example.bad, [rule], unsafe=True) == example.good
    assert mended(example.bad, [rule]) == (example.good if example.fixed == "safe" else example.bad)


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        ("title: str | None = None", f"title: Annotated[str | None, {FIELD}] = None"),
        ("*, title: str", f"*, title: Annotated[str, {FIELD}]"),
        ("title: str = Field(min_length=1)", f'title: str = Field(description="{SAID}", min_length=1)'),
        ("title: Annotated[str, Field()]", f"title: Annotated[str, {FIELD}]"),
        ("title: Annotated[str, 3]", f"title: Annotated[str, 3, {FIELD}]"),
        ("title", "title"),
        ('title: "str"', 'title: "str"'),
    ],
)
def test_the_description_joins_what_is_written(written, wanted):
    head = "from typing import Annotated\nfrom pydantic import Field\n" + HEAD
    assert fixed(head + tool(parameter=written)) == head + tool(parameter=wanted)


def test_a_name_in_use_is_not_rebound():
    text = fixed(HEAD + "class Field: ...\n" + tool())
    assert "import Field as PydanticField\n" in text
    assert f"Annotated[str, Pydantic{FIELD}]" in text


@pytest.mark.parametrize("said", ["", "TODO", "The title"])
def test_no_description_is_invented(said):
    assert fixed(HEAD + tool(said=said)) == HEAD + tool(said=said)


def test_hidden_characters_are_removed_and_never_copied():
    assert fixed(HEAD + tool(said="Exact ti\u200btle of the book")) == fixed(HEAD + tool())


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        ('print(title, end="")', 'print(title, file=sys.stderr, end="")'),
        ("print()", "print(file=sys.stderr)"),
        ("print(it for it in title)", None),
        ("print(title)\n    import sys", None),
        ("sys = 1\n    print(title)", None),
    ],
)
def test_prints(body, wanted):
    before, after = (HEAD + tool(body=it) + "mcp.run()\n" for it in (body, wanted))
    assert fixed(before, rules=["stdout-on-stdio"]) == ("import sys\n" + after if wanted else before)


@pytest.mark.parametrize(
    ("name", "text", "old", "new"),
    [
        ("requirements.txt", "{}  # the SDK\n", "mcp[cli]", "mcp[cli]<2"),
        ("requirements.txt", "{}\n", "mcp>=1.9,<3", "mcp>=1.9,<2"),
        ("requirements.txt", "{}\n", "mcp>=2", "mcp>=2"),
        (
            "pyproject.toml",
            "[project]\ndependencies = [\"{}; os_name != 'nt'\"]\n",
            "mcp>=1.9",
            "mcp>=1.9,<2",
        ),
        ("pyproject.toml", '[tool.poetry.dependencies]\nmcp = "{}"\n', "*", "<2"),
    ],
)
def test_ranges(name, text, old, new):
    assert mended({name: text.format(old), "server.py": HEAD + tool()})[name] == text.format(new)


def test_javadoc_becomes_plain_text_with_its_import():
    text = mended(
        {
            "Shelf.java": """import io.quarkiverse.mcp.server.Tool;
class Shelf {
    /**
     * @param title the "exact" title, such as {@code List<T>}
     *     &amp; <b>more</b>
     * @param shelf {@inheritDoc} of the library
     * @return the book
     */
    @Tool(description = "Find one book on the shelf.")
    String find(String title, String shelf) { return title; }
}
"""
        }
    )["Shelf.java"]
    assert text.startswith("import io.quarkiverse.mcp.server.ToolArg;\n")
    said = r'"the \"exact\" title, such as List<T> & more"'
    assert f"(@ToolArg(description = {said}) String title, String shelf)" in text


def test_a_name_that_is_taken_is_not_given():
    text = fixed(HEAD + tool("findBook") + tool("FindBook"), unsafe=True)
    assert text.count('name="find_book"') == 1


def test_many_fixes_cost_one_trial(monkeypatch):
    readings, read = [], languages.read
    monkeypatch.setattr(languages, "read", lambda tree: readings.append(tree) or read(tree))
    assert fixed(HEAD + "".join(tool(f"find_{n}") for n in range(20))).count(FIELD) == 20
    assert len(readings) == 3  # the check, the start and the trial


@pytest.mark.parametrize("harm", [("[str", "[int"), ("Exact", "Rough"), ("]", "")])
def test_a_fix_that_changes_more_is_dropped_alone(monkeypatch, harm):
    propose = trial.propose

    def spoiled(target, kind):
        good = propose(target, kind)
        if target.finding.subject.label != "second.title":
            return good
        return Proposal([Edit(it.span, it.text.replace(*harm)) for it in good.edits], good.serves)

    monkeypatch.setattr(trial, "propose", spoiled)
    text = fixed(HEAD + tool("first") + tool("second") + tool("third"))
    assert (text.count(FIELD), tool("second") in text) == (2, True)


def test_fix_keeps_other_bytes_and_a_second_run_changes_nothing(server):
    start = b"# coding: latin-1\r\n# caf\xe9\n"
    server.write_bytes(start + (HEAD + tool()).encode())
    assert (check().exit_code, check("--fix").exit_code) == (1, 0)
    once = server.read_bytes()
    assert once.startswith(start)
    assert once.endswith(tool(parameter=f"title: Annotated[str, {FIELD}]").encode())
    assert "findings fixed: 0" in check("--fix").stderr
    assert server.read_bytes() == once


def test_accepted_findings_are_left_alone(server):
    old = tool("oldName")
    server.write_text(HEAD + old)
    check("--write-baseline", "accepted.json")
    waived = tool("waived").replace(
        "-> str:", "-> str:  # mcp-conformance: ignore[argument-description] not ours"
    )
    server.write_text(HEAD + old + waived + tool("new"))
    assert check("--fix", "--unsafe-fixes", "--baseline", "accepted.json").exit_code == 0
    assert server.read_text().endswith(old + waived + tool("new", f"title: Annotated[str, {FIELD}]"))


@pytest.mark.skipif(not shutil.which("patch"), reason="needs patch")
def test_diff_writes_nothing_and_is_the_patch_of_fix(server):
    before = (HEAD + tool()).rstrip()
    server.write_text(before)
    shown = check("--diff")
    assert (shown.exit_code, server.read_text()) == (1, before)
    subprocess.run(["patch", "-p0"], input=shown.stdout_bytes, check=True)
    assert server.read_text() == fixed(before)


def test_json_and_sarif_carry_the_edits(server):
    server.write_text(HEAD + tool("findBook"))
    findings = json.loads(check("--format", "json", "--report", "sarif=out.sarif").stdout)["findings"]
    assert {it["rule"]: it["safe"] for it in findings} == {
        "argument-description": True,
        "tool-name-snake-case": False,
    }
    edits = [Edit(Span(**it["location"]), it["text"]) for found in findings for it in found["edits"]]
    before = server.read_text()
    assert Tree.of({"server.py": before}).edited(edits).at("server.py").text == fixed(before, unsafe=True)
    results = json.loads(Path("out.sarif").read_text())["runs"][0]["results"]
    replaced = [it for result in results for it in result["fixes"][0]["artifactChanges"][0]["replacements"]]
    assert sorted(it["insertedContent"]["text"] for it in replaced) == sorted(it.text for it in edits)


def offered(*flags):
    findings = json.loads(check("--format", "json", "--no-cache", *flags).stdout)["findings"]
    return [it["rule"] for it in findings if it["edits"]]


@pytest.mark.parametrize(("name", "wanted"), [("find", 1), ("findBook", 2)])
def test_a_report_reads_again_only_for_an_edit_that_is_not_local(server, monkeypatch, name, wanted):
    server.write_text(HEAD + tool(name))
    read = languages.read

    def counted(tree):
        with Path("readings").open("a") as log:  # a worker may be another process
            log.write(".")
        return read(tree)

    monkeypatch.setattr(languages, "read", counted)
    assert (len(offered()), len(Path("readings").read_text())) == (wanted, wanted)


def test_a_report_shows_no_edit_that_breaks_its_file(server):
    server.write_text(HEAD + tool(body="print(it for it in title)") + "mcp.run()\n")
    assert offered() == ["argument-description"]


def test_a_report_does_not_rename_a_tool_with_a_baselined_finding(server):
    server.write_text(HEAD + tool("findBook"))
    check("--write-baseline", "accepted.json", "--ignore", "tool-name-snake-case")
    assert offered("--baseline", "accepted.json") == []


def test_fix_goes_with_a_format_that_carries_edits(server):
    server.write_text(HEAD + tool("findBook"))
    assert offered("--fix") == ["tool-name-snake-case"]
    assert FIELD in server.read_text()


def test_nothing_is_written_if_a_file_has_changed(server):
    plan = Plan(
        rewrites=[Rewrite("server.py", server.read_bytes(), b""), Rewrite("requirements.txt", b"", b"x")]
    )
    with pytest.raises(UsageError, match=r"requirements\.txt: has changed"):
        plan.write()
    assert server.read_text() == HEAD + tool()


@pytest.mark.parametrize(
    "flags", ["--unsafe-fixes", "--diff --fix", "--diff --format json", "--fix --write-baseline b"]
)
def test_flags_that_do_not_go_together(server, flags):
    assert isinstance(check(*flags.split()).exception, UsageError)


def test_a_plain_check_imports_no_editor(server):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "conformance", "check", "."],
        capture_output=True,
        text=True,
        check=False,
    )
    assert "conformance.checking.engine" in run.stderr
    assert "fixes.plans" not in run.stderr
    assert "python.editor" not in run.stderr


def test_a_helper_file_given_alone_is_fixed(server):
    server.write_text("from notes import note\n" + HEAD + tool(parameter="", body="note()") + "mcp.run()\n")
    Path("notes.py").write_text("def note():\n    print(1)\n")
    CliRunner().invoke(command, ["notes.py", "--fix", "--select", "stdout-on-stdio"])
    assert Path("notes.py").read_text() == "import sys\ndef note():\n    print(1, file=sys.stderr)\n"


def test_a_nested_configuration_decides_what_is_fixed(server):
    Path("mcp-conformance.toml").write_text("nested = true\n")
    for folder, config in (("lax", 'ignore = ["argument-description"]\n'), ("strict", "")):
        Path(folder).mkdir()
        Path(folder, "mcp-conformance.toml").write_text(config)
        Path(folder, "server.py").write_text(HEAD + tool())
    check("--fix")
    assert [FIELD in Path(it, "server.py").read_text() for it in (".", "lax", "strict")] == [
        True,
        False,
        True,
    ]


def test_the_quick_look_knows_every_kind_that_has_a_fix():
    assert {kind.__struct_config__.tag for kind in proposals._PROPOSERS} == fixes._FIXABLE.keys()


def test_a_maven_interval_is_closed():
    files = SHIPPED.rule("sdk-version-range").examples["java"].bad
    old = files["CatalogueMcp.java"].replace("springframework.ai.mcp", "springaicommunity.mcp")
    files = {"CatalogueMcp.java": old, "pom.xml": files["pom.xml"].replace("1.1.8", "[1.1.8,)")}
    assert "<version>[1.1.8,2.0.0-M3)</version>" in mended(files)["pom.xml"]


def test_a_title_that_is_the_name_follows_it():
    files = SHIPPED.rule("stdout-on-stdio").examples["java"].good
    renamed = {name: text.replace("find_service", "findService") for name, text in files.items()}
    assert mended(renamed, unsafe=True) == files
