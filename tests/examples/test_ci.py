"""The hook, the action and the CI examples, run as their hosts would run them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.shop import HEAD, TOOL

ROOT = Path(__file__).parents[2]
SCRIPTS = Path(sys.executable).parent
STEPS = {step["id"]: step for step in yaml.safe_load((ROOT / "action.yml").read_bytes())["runs"]["steps"]}


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(ROOT / "sample_servers/catalogue_flawed", tmp_path / "project/my server").parent


def run(command, folder, **environment):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    return subprocess.run(command, cwd=folder, env=inherited | environment, capture_output=True, text=True)


def run_step(name, project, **values):
    runner = {
        "RUNNER_TEMP": str(project.parent),
        "GITHUB_ACTION_PATH": str(ROOT),
        "GITHUB_OUTPUT": str(project.parent / "output"),
        "GITHUB_STEP_SUMMARY": str(project.parent / "summary"),
    }
    environment = dict.fromkeys(STEPS[name]["env"], "") | {"COMMAND": str(SCRIPTS / "mcp-conformance")}
    return run(
        ["bash", "-eo", "pipefail", "-c", STEPS[name]["run"]], project, **environment | runner | values
    )


def test_the_action_annotates_sums_up_and_fails(project):
    inputs = {"INPUT_PATHS": "my server\n", "INPUT_LANG": "fr", "INPUT_REPORTS": "sarif=a b\njunit=c\n"}
    done = run_step("check", project, **inputs)
    assert (done.returncode, done.stderr) == (1, "")
    assert "file=my server/server.py" in done.stdout
    assert (project.parent / "summary").read_text().startswith("## Conformité MCP")
    assert (project.parent / "output").read_text() == "exit-status=1\n"
    assert {path.name for path in project.iterdir()} == {"my server", "a b", "c"}


def test_the_action_writes_sarif_without_waived_findings(project):
    (project / "mcp-conformance.toml").write_text('baseline = "known.json"')
    run([SCRIPTS / "mcp-conformance", "check", ".", "--write-baseline", "known.json"], project)
    done = run_step("check", project, INPUT_PATHS=".", INPUT_REPORTS="sarif=a\njson=b")
    assert (done.returncode, '"by": "baseline"' in (project / "b").read_text()) == (0, True)
    assert json.loads((project / "a").read_bytes())["runs"][0]["results"] == []


@pytest.mark.parametrize("name", [name for name in STEPS["check"]["env"] if name.startswith("INPUT_")])
def test_an_input_of_the_action_is_never_code(project, name):
    assert not any("${{" in step.get("run", "") for step in STEPS.values())
    done = run_step("check", project, **{"INPUT_PATHS": ".", name: '"; touch ran; $(touch ran)'})
    assert (done.returncode, (project / "ran").exists()) == (2, False)


def test_the_gitlab_job_writes_its_artifacts(project):
    job = yaml.safe_load((ROOT / "examples/ci/gitlab-ci.yml").read_bytes())["mcp-conformance"]
    done = run(["sh", "-c", *job["script"]], project, PATH=f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}")
    assert done.returncode == 1
    for name in (*job["artifacts"]["paths"], *job["artifacts"]["reports"].values()):
        assert "tool-description" in (project / name).read_text()


@pytest.mark.download
def test_the_action_installs_itself_without_running_the_project(project):
    for module in ("venv", "pip"):
        (project / f"{module}.py").write_text("raise SystemExit(9)")
    done = run_step("install", project, PYTHON=sys.executable)
    assert done.returncode == 0, done.stderr
    command = (project.parent / "output").read_text().strip().removeprefix("command=")
    assert "::error " in run_step("check", project, COMMAND=command, INPUT_PATHS="my server").stdout


def commit_all(folder):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "Start"]):
        assert run(["git", *arguments], folder).returncode == 0
    return run(["git", "rev-parse", "HEAD"], folder).stdout.strip()


@pytest.mark.download
def test_the_hook_under_pre_commit(project, tmp_path):
    hooks = tmp_path / "hooks"
    for name in ("conformance", "rules", "mutants"):
        shutil.copytree(ROOT / name, hooks / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in (".pre-commit-hooks.yaml", "pyproject.toml", "hatch_build.py", "README.md"):
        shutil.copy(ROOT / name, hooks)
    config = {"repos": [{"repo": str(hooks), "rev": commit_all(hooks), "hooks": [{"id": "mcp-conformance"}]}]}
    (project / ".pre-commit-config.yaml").write_text(yaml.safe_dump(config))
    commit_all(project)

    def pre_commit():
        command = [sys.executable, "-m", "pre_commit", "run", "--all-files"]
        return run(command, project, PRE_COMMIT_HOME=str(tmp_path / "cache"))

    failed = pre_commit()
    assert (failed.returncode, "error[tool-description]" in failed.stdout) == (1, True), failed.stdout
    shutil.rmtree(project / "my server")
    shutil.copytree(ROOT / "sample_servers/catalogue_fastmcp", project / "my server")
    commit_all(project)
    passed = pre_commit()
    assert (passed.returncode, "Passed" in passed.stdout) == (0, True), passed.stdout


def test_the_action_fails_on_a_breaking_change(project):
    kept = project / "my server/other.py"
    kept.write_text(HEAD + TOOL.format('"Finds an item."'))
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        assert run(["git", *identity, *command], project).returncode == 0
    kept.write_text(kept.read_text().replace("find_item", "search"))
    done = run_step("diff", project, INPUT_PATHS="my server\n", INPUT_DIFF_AGAINST="HEAD")
    assert (done.returncode, done.stderr) == (1, "")
    assert "::error title=breaking change,file=my server/other.py" in done.stdout
    assert (project.parent / "summary").read_text().startswith("## MCP contract: fail")
