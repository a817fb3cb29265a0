import json
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/own_sink"


def run(folder, *words):
    command = [sys.executable, "-m", "conformance", *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_the_guide_shows_the_rule():
    rule = (EXAMPLE / "rules/runner-guarded.toml").read_text()
    assert rule in (ROOT / "docs/guides/own-rules.md").read_text()


def test_mutate_proves_it():
    done = run(EXAMPLE, "mutate", ".", "--select", "runner-guarded")
    assert done.returncode == 0
    assert any("runner-guarded" in it and "proven" in it for it in done.stdout.splitlines())


def test_a_sink_is_added_to_those_of_a_shipped_rule(tmp_path):
    shutil.copy(EXAMPLE / "jobs.py", tmp_path)
    server = (EXAMPLE / "server.py").read_text().replace("jobs.approved(job)", "job + eval(job)")
    (tmp_path / "server.py").write_text(server)
    (tmp_path / "mcp-conformance.toml").write_text(
        'format-version = 1\n[rules.argument-injection.extend-options]\nsinks = [{ names = ["jobs.run"] }]\n'
    )
    done = run(tmp_path, "check", ".", "--select", "argument-injection", "--format", "json")
    report = json.loads(done.stdout)
    assert sorted(it["call_path"][-1]["name"] for it in report["findings"]) == ["builtins.eval", "run"]
