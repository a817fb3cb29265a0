"""A wheel holds the shipped TOML files ready parsed, and a checkout parses them: both give the same."""

import runpy
import sys
import tomllib
from types import SimpleNamespace

import pytest

from conformance.source import prepared
from conformance.source.records import read_toml
from tests.samples.locations import CHECKOUT


@pytest.fixture
def as_in_a_wheel(tmp_path, monkeypatch):
    hooks = SimpleNamespace(BuildHookInterface=object)  # only a build has hatchling
    monkeypatch.setitem(sys.modules, "hatchling.builders.hooks.plugin.interface", hooks)
    build = runpy.run_path(str(CHECKOUT / "hatch_build.py"))
    (tmp_path / "prepared.json").write_text(build["prepared"](CHECKOUT))
    monkeypatch.setattr(prepared, "PREPARED", tmp_path / "prepared.json")


def test_every_shipped_file_gives_the_same_table_without_being_parsed(as_in_a_wheel, monkeypatch):
    files = [
        it for folder in ("rules", "mutants", "conformance") for it in (CHECKOUT / folder).rglob("*.toml")
    ]
    parsed = {file: repr(tomllib.loads(file.read_bytes().decode())) for file in files}
    monkeypatch.delattr(tomllib, "loads")

    assert len(files) > 50
    assert {file: repr(read_toml(file)) for file in files} == parsed  # the order and the types too


def test_an_edited_file_is_parsed_again_and_a_table_is_never_shared(as_in_a_wheel):
    text = (CHECKOUT / "rules/profiles/default.toml").read_text("utf-8")
    prepared.parse_toml(text)["rules"].clear()

    assert "source-parses" in prepared.parse_toml(text)["rules"]
    assert "added" in prepared.parse_toml(text + "added = {}\n")["rules"]


def test_damaged_tables_are_done_without(tmp_path, monkeypatch):
    (tmp_path / "prepared.json").write_text('{"a = 1": {')
    monkeypatch.setattr(prepared, "PREPARED", tmp_path / "prepared.json")

    assert prepared.parse_toml("a = 1") == {"a": 1}
