"""`make accuracy` tells exact, unknown and wrong facts apart, and its data fits the corpus and the docs."""

import importlib
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SERVER = """
import library
from fastmcp import FastMCP

mcp = FastMCP("teams")

@mcp.tool(description="Find a team.")
def find(name: str): ...

@mcp.tool(description=library.text())
def count(): ...
"""


@pytest.fixture
def accuracy(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return importlib.import_module("accuracy")


def expected(name):
    return tomllib.loads((ROOT / "benchmarks/expected" / name).read_text("utf-8"))


@pytest.mark.parametrize(
    ("change", "wrong"),
    [
        ({}, set()),
        ({"description": "0123456789abcdef"}, {"Python tool descriptions"}),
        ({"required": [], "optional": ["name"]}, {"Python argument lists"}),
        ({"optional": ["limit"]}, {"Python argument lists"}),
        ({"undescribed": []}, {"Python argument lists"}),
    ],
)
def test_a_listing_is_compared_field_by_field(accuracy, tmp_path, change, wrong):
    (tmp_path / "server.py").write_text(SERVER)
    find = {
        "description": accuracy.fingerprint("Find a\n team."),
        "required": ["name"],
        "undescribed": ["name"],
    }
    compared = accuracy.compare_listing(tmp_path, {"tools": {"find": find | change, "count": {}}})
    assert {each for each in compared if each[2] != "exact"} == {
        ("Python tool descriptions", "count", "unknown"),
        *((measure, "find", "wrong") for measure in wrong),
    }


def test_invented_and_missed_names_are_wrong(accuracy, tmp_path):
    (tmp_path / "server.py").write_text(SERVER)
    compared = accuracy.compare_listing(tmp_path, {"tools": {"other": {}}, "conditional-tools": ["count"]})
    assert [each[1:] for each in compared] == [("find (invented)", "wrong"), ("other", "wrong")]


def test_each_label_that_differs_is_named(accuracy):
    labels = {"tools": ["other"], "templates": ["service://{name}"], "adapter-loads-data": True}
    project = ROOT / "sample_servers/catalogue_quarkus"
    assert accuracy.disagreements(project, labels) == ["tools", "adapter-loads-data"]


def test_the_data_is_of_the_pinned_versions(accuracy):
    corpus = importlib.import_module("corpus")
    assert {
        name: each["version"] for name, each in expected("python-listings.toml").items()
    } == corpus.PUBLISHED
    assert {name: each["commit"] for name, each in expected("java-labels.toml").items()} == {
        f"{repository}/{folder}".removesuffix("/."): commit
        for repository, (commit, folders) in corpus.REPOSITORIES.items()
        for folder in folders
    }


def test_the_docs_count_the_recorded_tools():
    tools = sum(len(each["tools"]) for each in expected("python-listings.toml").values())
    assert f"| Python tool names | {tools} |" in (ROOT / "docs/reference/reading.md").read_text("utf-8")
    drawn = sum(len(each["tools"]) for each in expected("python-draws.toml")["second"].values())
    assert f" of {drawn} tools" in (ROOT / "README.md").read_text("utf-8")
