"""`make java-draws` counts named, missed and invented tools, and the docs count its labels."""

import importlib
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
SERVER = """import io.quarkiverse.mcp.server.Tool;
class Mcp { @Tool String a() { return "a"; } @Tool String b() { return "b"; } @Tool String c() { return "c"; }
    @Tool(name = org.other.Names.D) String d() { return "d"; } }"""


def test_a_name_without_a_label_is_invented(monkeypatch, tmp_path, capsys):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    draws = importlib.import_module("java_draws")
    monkeypatch.setattr(draws, "checkout", lambda repository, commit: tmp_path)
    (tmp_path / "Mcp.java").write_text(SERVER)
    labels = {"commit": "0", "folder": ".", "tools": ["a", "d"], "optional-tools": ["b"]}
    assert draws.measure("first", {"demo": labels}) == 1
    output = capsys.readouterr()
    assert "| Total | 2 | 1 | 1 | 1 |" in output.out
    assert output.err == "invented: demo: c\n"


def test_the_docs_count_the_labels():
    draws = tomllib.loads((ROOT / "benchmarks/expected/java-draws.toml").read_text("utf-8"))
    page = (ROOT / "docs/reference/reading.md").read_text("utf-8")
    for draw, servers in draws.items():
        labelled = sum(len(each["tools"]) for each in servers.values())
        assert f"| {draw.title()} | {len(servers)} | {labelled} |" in page
