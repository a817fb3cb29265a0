"""A wheel holds the shipped TOML files ready parsed, and a checkout parses them: both give the same."""

import runpy
import sys
import tomllib
from types import SimpleNamespace

import pytest

from conformance.source import prepared
from conformance.source.records import read_toml
from tests.samples.locations import CHECKOUT

PROFILE = CHECKOUT / "rules/profiles/default.toml"


@pytest.fixture
def as_in_a_wheel(tmp_path, monkeypatch):
    hooks = SimpleNamespace(BuildHookInterface=object)  # only a build has hatchling
    monkeypatch.setitem(sys.modules, "hatchling.builders.hooks.plugin.interface", hooks)
    build = runpy.run_path(str(CHECKOUT / "hatch_build.py"))
    build["prepare"](CHECKOUT, tmp_path)
    monkeypatch.setattr(prepared, "PACKAGE", CHECKOUT)
    monkeypatch.setattr(prepared, "PREPARED", tmp_path)


def test_every_shipped_file_gives_the_same_table_without_being_parsed(as_in_a_wheel, monkeypatch):
    files = [
        it for folder in ("rules", "mutants", "conformance") for it in (CHECKOUT / folder).rglob("*.toml")
    ]
    parsed = {file: repr(tomllib.loads(file.read_bytes().decode())) for file in files}
    monkeypatch.delattr(tomllib, "loads")

    assert len(files) > 50
    assert {file: repr(read_toml(file)) for file in files} == parsed  # the order and the types too


def test_an_edited_file_is_parsed_again_and_a_table_is_never_shared(as_in_a_wheel):
    read_toml(PROFILE)["rules"].clear()

    assert "source-parses" in read_toml(PROFILE)["rules"]
    assert prepared.prepared_table(PROFILE, PROFILE.read_bytes() + b"added = {}\n") is None


def test_a_file_of_the_user_never_gets_a_prepared_table(as_in_a_wheel):
    assert prepared.prepared_table(PROFILE, PROFILE.read_bytes())
    assert prepared.prepared_table(CHECKOUT.parent / PROFILE.name, PROFILE.read_bytes()) is None


def test_damaged_tables_are_done_without(as_in_a_wheel, tmp_path):
    for table in tmp_path.glob("default-*.json"):
        table.write_text('{"rules": {')

    assert prepared.prepared_table(PROFILE, PROFILE.read_bytes()) is None
    assert "source-parses" in read_toml(PROFILE)["rules"]
