"""A mutant's trial in a shared copy is the one that it has alone."""

import pytest
from msgspec.structs import replace

from conformance.checking.kinds.invisible import Visible
from conformance.checking.kinds.project import Parses
from conformance.checking.kinds.texts import Pattern
from conformance.mutation.independence import Reach
from conformance.mutation.rule_scorer import RuleScorer
from conformance.mutation.run import mutate_path
from tests.mutation.one_by_one import prove
from tests.mutation.running import DEFAULT
from tests.samples.locations import FASTMCP, QUARKUS, TYPESCRIPT


def shared_and_alone(sample, **options):
    proof = mutate_path(sample, DEFAULT, **options)
    alone = prove(proof.tree, RuleScorer(DEFAULT), [], [trial.mutant for trial in proof.trials])
    return proof.trials, alone.trials


@pytest.mark.parametrize("sample", [FASTMCP, QUARKUS, TYPESCRIPT])
def test_sharing_changes_no_trial(sample):
    shared, alone = shared_and_alone(sample)
    assert shared == alone


@pytest.mark.parametrize("unseen", ["tool#", "tool#1"])
def test_every_miss_of_a_blind_rule_is_reported(monkeypatch, unseen):
    observe = Pattern.observe

    def blind(kind, scope):
        for seen in observe(kind, scope):
            yield replace(seen, status="pass") if seen.subject.key.startswith(unseen) else seen

    monkeypatch.setattr(Pattern, "observe", blind)
    shared, alone = shared_and_alone(FASTMCP, operator_ids=["tool-name-capitalised"])
    assert shared == alone
    missed = [trial.outcome == "missed" for trial in shared]
    assert any(missed)
    assert missed == [trial.mutant.subject.key.startswith(unseen) for trial in shared]


WRAPPED = '''
from fastmcp import FastMCP

mcp = FastMCP("shop")


def tool(**options):
    def register(function):
        return mcp.tool(function, **options)

    return register


@tool()
def find_item(code: str) -> str:
    """Find one item of the shop by its code."""
    return code.upper()


@tool()
def list_shelves(aisle: str) -> str:
    """List the shelves that stand in one aisle."""
    return aisle.lower()
'''


def test_tools_that_one_wrapper_registers_are_shared(tmp_path):
    (tmp_path / "server.py").write_text(WRAPPED)
    shared, alone = shared_and_alone(tmp_path)
    assert shared == alone
    assert {trial.mutant.reach.keys for trial in shared} >= {("tool#0",), ("tool#1",)}


def test_a_handler_served_under_two_names_is_one_subject(tmp_path):
    twice = "mcp.tool(function, name=f'shop_{function.__name__}')\n        return mcp.tool("
    (tmp_path / "server.py").write_text(WRAPPED.replace("return mcp.tool(", twice))
    shared, alone = shared_and_alone(tmp_path)
    assert shared == alone
    assert {trial.mutant.reach.keys for trial in shared} >= {("tool#0", "tool#1"), ("tool#2", "tool#3")}


PYTHON_TOOL = '''from typing import Annotated
from app import mcp


@mcp.tool
def find_item_{n}(query: Annotated[str, "Words to look for on the shelf"]) -> str:
    """Finds the items of shelf {n} that match some words."""
    return query.strip()
'''
JAVA_TOOL = """import io.quarkiverse.mcp.server.Tool;
import io.quarkiverse.mcp.server.ToolArg;

public class Shelf{n} {{
    @Tool(name = "find_item_{n}", description = "Finds the items of shelf {n} that match some words.")
    public String find(@ToolArg(description = "Words to look for on the shelf") String query) {{
        return query.strip();
    }}
}}
"""


def python_shelves(folder, count):
    imports = "".join(f"import shelf_{n}\n" for n in range(count))
    files = {f"shelf_{n}.py": PYTHON_TOOL.format(n=n) for n in range(count)}
    files["app.py"] = 'from fastmcp import FastMCP\n\nmcp = FastMCP("shelves")\n'
    return written(folder, files | {"server.py": f"{imports}from app import mcp\n\nmcp.run()\n"})


def java_shelves(folder, count):
    files = {f"src/main/java/Shelf{n}.java": JAVA_TOOL.format(n=n) for n in range(count)}
    return written(folder, files | {"pom.xml": (QUARKUS / "pom.xml").read_text()})


def written(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.mark.parametrize("shelves", [python_shelves, java_shelves])
def test_more_tools_need_no_more_copies(shelves, tmp_path, monkeypatch):
    examine, tally = RuleScorer.examine, tmp_path / "tally"

    def counted(scorer, *given):
        with tally.open("a") as file:  # a worker process does the scoring
            file.write(".")
        return examine(scorer, *given)

    def copies(count):
        tally.write_text("")
        proof = mutate_path(shelves(tmp_path / str(count), count), DEFAULT)
        assert all(trial.as_expected for trial in proof.trials)
        return len(tally.read_text())

    monkeypatch.setattr(RuleScorer, "examine", counted)
    assert 30 < copies(6) == copies(12)


@pytest.mark.parametrize("shelves", [python_shelves, java_shelves])
def test_sharing_changes_no_trial_with_a_file_for_each_tool(shelves, tmp_path):
    shared, alone = shared_and_alone(shelves(tmp_path, 3))
    assert shared == alone


def test_a_broken_file_that_goes_unseen_is_a_miss_of_its_own(tmp_path, monkeypatch):
    observe = Parses.observe_problems

    def blind(kind, problems):
        return observe(kind, [it for it in problems if not it.location.path.endswith("shelf_1.py")])

    monkeypatch.setattr(Parses, "observe_problems", blind)
    shared, alone = shared_and_alone(python_shelves(tmp_path, 3), operator_ids=["file-cut-off"])
    assert shared == alone
    assert [it.mutant.label.rpartition("/")[2] for it in shared if it.outcome != "caught"] == ["shelf_1.py"]


def test_each_renamed_tool_has_a_name_of_its_own(tmp_path):
    proof = mutate_path(python_shelves(tmp_path, 28), DEFAULT, operator_ids=["tool-renamed"])
    names = [trial.mutant.edits[0].text.split('"')[1] for trial in proof.trials]
    assert names[:2] + names[-2:] == ["borrow_book", "borrow_booka", "borrow_bookz", "borrow_bookaa"]
    assert len(set(names)) == 28


CONSTANTS = """
from mcp.server import Server
from mcp.types import Tool

FIND, LIST, COUNT = "find_item", "list_shelves", "count_items"
server = Server("shop")


@server.list_tools()
async def tools():
    return [
        Tool(name=FIND, description="Find one item of the shop by its code.", inputSchema={"type": "object"}),
        Tool(name=LIST, description=f"List the shelves, before {FIND}.", inputSchema={"type": "object"}),
        Tool(name=COUNT, description="Count the items in stock today.", inputSchema={"type": "object"}),
    ]
"""


def test_texts_in_constants_are_shared(tmp_path):
    (tmp_path / "server.py").write_text(CONSTANTS)
    shared, alone = shared_and_alone(tmp_path)
    assert shared == alone
    assert Reach(("tool#2",), "name") in {trial.mutant.reach for trial in shared}


def test_a_constant_that_another_tool_quotes_earns_it_no_catch(tmp_path, monkeypatch):
    observe = Visible.observe

    def blind_to_names(kind, scope):
        for seen in observe(kind, scope):
            yield replace(seen, status="pass") if seen.location in (None, seen.subject.location) else seen

    monkeypatch.setattr(Visible, "observe", blind_to_names)
    (tmp_path / "server.py").write_text(CONSTANTS)
    shared, alone = shared_and_alone(tmp_path, operator_ids=["name-hides-space"])
    assert shared == alone
    assert [trial.outcome for trial in shared] == ["missed"] * 3
    assert "hidden-text" in shared[0].reacted  # in the description that quotes the name
