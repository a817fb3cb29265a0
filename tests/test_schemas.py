import json
import re
import runpy
import tomllib

import pytest
from jsonschema import Draft202012Validator

from tests.checking.projects import HEAD, SNAKE, tool
from tests.schemas import ROOT, faults, printed


def test_the_schemas_are_current():
    written = {path.name: path.read_text() for path in ROOT.glob("schemas/*.json")}
    assert written == runpy.run_path(str(ROOT / "schemas/generate.py"))["texts"](), "run `make docs`"
    for text in written.values():
        Draft202012Validator.check_schema(json.loads(text))


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("config", "mcp-conformance.toml"),
        ("rule", "rules/*.toml"),
        ("profile", "rules/profiles/*.toml"),
        ("operator", "mutants/*/*.toml"),
        ("suite", "examples/evals/*.toml"),
        ("suite", "sample_servers/*/evals.toml"),
        ("experiment", "sample_servers/experiments/*.toml"),
    ],
)
def test_real_files_are_valid_and_a_mistyped_key_is_not(name, pattern):
    paths = [*ROOT.glob(pattern), *(ROOT / "examples/own_rule").glob(pattern)]
    tables = [tomllib.loads(path.read_text("utf-8")) for path in paths]
    assert [fault for table in tables for fault in faults(name, table)] == []
    assert faults(name, tables[0] | {"mistyped": 1})


def test_the_documented_configuration_is_valid():
    blocks = re.findall(
        r"```toml\n(.*?)```", (ROOT / "docs/reference/configuration.md").read_text("utf-8"), re.DOTALL
    )
    assert {len(faults("config", tomllib.loads(block))) for block in blocks} == {0}


@pytest.mark.parametrize("command", ["check", "inspect", "rules", "mutate"])
def test_real_reports_are_valid(command):
    sample = ROOT / "sample_servers/catalogue_flawed"
    document = printed(command, *{"rules": [], "mutate": [sample, "--sample", 3]}.get(command, [sample]))
    assert faults(f"{command}-report", document) == []
    assert faults(f"{command}-report", {"schema_version": 1})


def test_a_baseline_and_a_report_with_waivers_are_valid(tmp_path):
    comment = f"# mcp-conformance: ignore[{SNAKE}] old\n"
    (tmp_path / "s.py").write_text(HEAD + comment + tool("findIt") + tool("getIt") + comment)
    document = printed("check", tmp_path, "--write-baseline", tmp_path / "known.json")
    assert (len(document["waived"]), len(document["notices"]), document["verdict"]) == (2, 1, "pass")
    assert faults("check-report", document) == []
    assert faults("baseline", json.loads((tmp_path / "known.json").read_text())) == []
