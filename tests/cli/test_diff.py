import json
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

import conformance
from conformance.cli import main
from tests.schemas import faults, printed
from tests.shop import HEAD, fill

FIND = HEAD + '@mcp.tool()\ndef find_item(name: str) -> str:\n    """Finds an item."""\n    return name\n'
RENAMED = FIND.replace("find_item", "search")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return CliRunner().invoke(main, ["diff", *arguments])


def sides(old, new):
    fill(Path(), {"old/server.py": old, "new/server.py": new})
    return "old", "new"


def saved(old, new):
    fill(Path(), {"old.json": json.dumps(old), "new.json": json.dumps(new)})
    return "old.json", "new.json"


def changes(*arguments):
    report = printed("diff", *arguments)
    assert faults("diff-report", report) == []
    return [(each["kind"], each["subject"]) for each in report["changes"]]


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


def commit(files):
    fill(Path(), files)
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(*command)


@pytest.mark.parametrize(
    ("form", "start"),
    [
        ("text", "breaking find_item: "),
        ("github", "::error title=breaking change,file=new/server.py,line=5::find_item: "),
        ("markdown", "- `find_item`, `new/server.py:5:5`: `"),
    ],
)
def test_a_rename_names_the_likely_new_tool(form, start):
    result = run(*sides(FIND, RENAMED), "--format", form)
    assert result.exit_code == 1
    assert f"{start}tool removed; probably renamed to search" in result.stdout


def test_wording_passes_and_is_shown_as_a_word_diff():
    result = run(*sides(FIND, FIND.replace("an item", "one item")))
    assert result.exit_code == 0
    assert "Finds [-an-] {+one+} item." in result.stdout


@pytest.mark.parametrize(
    "new",
    [
        FIND + "def (",
        "import elsewhere\n" + FIND.replace("tool()", "tool(name=elsewhere.NAME)"),
        "import elsewhere\n" + FIND.replace("name: str", "name: elsewhere.Name"),
    ],
)
def test_an_unknown_on_either_side_fails_only_when_strict(new):
    pair = sides(FIND, new)
    assert (run(*pair).exit_code, run(*pair, "--strict").exit_code) == (0, 1)
    assert printed("diff", *reversed(pair))["verdict"] == "incomplete"


def test_our_saved_listing_keeps_its_unknowns():
    source = "import elsewhere\n" + FIND.replace("name: str", "name: elsewhere.Name")
    sides(source, FIND)
    Path("old.json").write_text(CliRunner().invoke(main, ["inspect", "old", "--format", "mcp"]).stdout)
    assert changes("old.json", "new") == changes("old", "new")
    assert set(changes("old", "new")) == {("unknown", "find_item.name")}


@pytest.mark.parametrize("wrap", [lambda it: it, lambda it: {"jsonrpc": "2.0", "id": 1, "result": it}])
def test_a_live_listing_is_a_side(wrap):
    schema = {"type": "object", "properties": {"name": {"type": "string"}}}
    tool = {"name": "find_item", "description": "Finds an item.", "inputSchema": schema, "title": None}
    saved(wrap({"tools": [tool]}), {})
    sides(FIND, FIND)
    assert changes("old.json", "new") == [("breaking", "find_item.name"), ("compatible", "find_item")]


@pytest.mark.parametrize(
    ("old", "new", "kinds"),
    [
        ({"readOnlyHint": True}, {}, ["breaking"]),
        ({"destructiveHint": False}, {"destructiveHint": True}, ["breaking"]),
        ({"destructiveHint": False}, {"readOnlyHint": True}, ["compatible"]),
        ({"readOnlyHint": True, "destructiveHint": False}, {"readOnlyHint": True}, []),
        ({}, {"readOnlyHint": False, "destructiveHint": True, "openWorldHint": True}, []),
    ],
)
def test_hints_are_read_with_their_defaults(old, new, kinds):
    pair = saved(*({"tools": [{"name": "a", "annotations": hints}]} for hints in (old, new)))
    assert changes(*pair) == [(kind, "a") for kind in kinds]


def test_prompts_and_templates_are_compared():
    def listing(variable, required):
        prompt = {"name": "ask", "arguments": [{"name": "topic", "required": required}]}
        return {
            "prompts": [prompt],
            "resourceTemplates": [{"name": "item", "uriTemplate": f"shop://{variable}"}],
        }

    pair = saved(listing("{id}", False), listing("{key}", True))
    assert changes(*pair) == [("breaking", "ask.topic"), ("compatible", "shop://{key}")]


def test_a_page_of_a_listing_proves_no_removal():
    pair = saved({"tools": [{"name": "a"}]}, {"tools": [], "nextCursor": ""})
    assert changes(*pair) == [("unknown", "new"), ("unknown", "a")]


def test_servers_are_paired_though_renamed_and_a_lost_one_is_breaking():
    sides(FIND, FIND.replace("shop", "store"))
    fill(Path(), {"old/other.py": RENAMED.replace("shop", "depot")})
    assert changes("old", "new") == [("breaking", "depot")]


@pytest.mark.parametrize(
    ("document", "cause"),
    [({}, "holds no listing"), ({"tools": [{"name": 1}]}, "not in the protocol's shape")],
)
def test_a_file_that_is_no_listing_is_refused(document, cause):
    result = run(*saved(document, document))
    assert result.exit_code == 2
    assert cause in result.stderr


def test_a_revision_is_read_without_touching_the_repository():
    commit({"app/server.py": FIND, ".gitattributes": "app/server.py export-ignore\n"})
    fill(Path(), {"app/server.py": RENAMED, "fresh/server.py": FIND})
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    assert changes("--against", "HEAD", "app") == [("breaking", "find_item"), ("compatible", "search")]
    assert changes("--against", "HEAD", "fresh") == [("compatible", "shop")]
    assert {path: path.read_bytes() for path in before} == before


def test_the_excludes_hold_at_the_revision_too():
    demo = RENAMED.replace("shop", "demo")
    commit({"server.py": FIND, "demo/server.py": demo, "mcp-conformance.toml": 'exclude = ["/demo"]\n'})
    assert changes("--against", "HEAD") == []


@pytest.mark.parametrize("revision", ["--all", "nowhere", ""])
def test_a_bad_revision_is_named(revision):
    commit({"server.py": FIND})
    result = run(f"--against={revision}")
    assert result.exit_code == 2
    assert f"'{revision}'" in result.stderr


def test_the_python_function_does_the_same():
    result = conformance.diff(*sides(FIND, RENAMED))
    assert (bool(result), result.verdict, result.changes[0].subject) == (False, "fail", "find_item")
    commit({})
    assert conformance.diff("new", against="HEAD").changes == ()
    with pytest.raises(conformance.UsageError, match="give OLD and NEW"):
        conformance.diff("new")


@pytest.mark.parametrize(("version", "kind"), [(">=1.2,<2", "breaking"), ("==1.6.0", "unknown")])
def test_an_output_schema_that_goes_with_the_sdk_is_unknown(version, kind):
    pair = sides(FIND, FIND.replace(" -> str", ""))
    fill(Path(), {"old/requirements.txt": "mcp>=1.2,<2\n", "new/requirements.txt": f"mcp{version}\n"})
    assert changes(*pair) == [(kind, "find_item")]
