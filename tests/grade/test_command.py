import json
import os
import shlex
import sys

import pytest
from click.testing import CliRunner

from conformance.cli import main
from tests.grade.classroom import expected, java_project, moodle_class, python_project, under, write
from tests.model_server import Fault

GOOD, CAMEL = python_project(), python_project("camel")
CONFIG = "format-version = 1\n"
SCORERS = ["--run-scorers", f"{shlex.quote(sys.executable)} -I -S score.py {{}}", "--reference", "reference"]
COUNTS_DESCRIPTIONS = """
import ast
assert "LLM_API_KEY" not in os.environ
joined = ast.unparse(ast.parse(text)).replace("' + '", "")
sys.exit(joined.count("Exact service name") < 2)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MCP_CONFORMANCE_DEBUG", "1")
    return tmp_path


def run(*options, path="class", output="out"):
    return CliRunner().invoke(main, ["grade", path, "--output", output, "--format", "json", *options])


def by_name(result):
    return {each["name"]: each for each in json.loads(result.stdout)["submissions"]}


def scores(result):
    return {name: each["score"] for name, each in by_name(result).items()}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_class_of_thirty(folder):
    data, outcomes = moodle_class()
    write(folder, {"class.zip": data})
    result = run(path="class.zip")
    assert (result.exit_code, len(outcomes)) == (1, 30)
    assert scores(result) == {name: None if isinstance(it, str) else it for name, it in outcomes.items()}
    for name, why in outcomes.items():
        if isinstance(why, str):
            assert why in json.dumps(by_name(result)[name])

    again = run("--jobs", "1", path="class.zip", output="again")
    assert again.stdout == result.stdout
    files = contents(folder / "out")
    assert files == contents(folder / "again")
    assert len(files) > 30
    assert not any(b"mcp-conformance-class-" in content for content in files.values())


def test_low_marks_exit_0_and_the_output_is_no_student(folder):
    write(folder, under("class/al", CAMEL))
    for _ in range(2):
        result = run(output="class/marks")
        assert (result.exit_code, scores(result)) == (0, {"al": expected("camel")})


def test_only_the_trainers_named_configuration_counts(folder):
    config = CONFIG + 'ignore = ["tool-name-snake-case"]\nexclude = ["/old"]'
    files = under("class/al", CAMEL) | under("class/bo", GOOD | under("old", java_project()))
    write(folder, files | {"mcp-conformance.toml": config})
    assert scores(run()) == {"al": expected("camel"), "bo": None}
    assert scores(run("--config", "mcp-conformance.toml")) == {"al": 10, "bo": 10}


@pytest.mark.parametrize(("line", "score"), [("", expected("no-template")), ('profile = "default"', 10)])
def test_the_configuration_may_name_the_profile(folder, line, score):
    write(folder, under("class/al", python_project("no-template")) | {"own.toml": CONFIG + line})
    assert scores(run("--config", "own.toml")) == {"al": score}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--scale", "0"], "positive"),
        (["--scale", "nan"], "positive"),
        (["--reference", "reference"], "--reference needs --run-scorers"),
        (SCORERS[:2], "--run-scorers needs --reference"),
        (["--repeats", "2"], "--repeats needs --judge-weight"),
        (["--judge-weight", "20"], "LLM_ENDPOINT"),
        (["--worksheet", "missing.csv"], "missing.csv"),
        (["--output", "reference/server.py"], "is a file"),
        (["--output", "class"], "of its own"),
        ([*SCORERS, "--run-scorers", "no-such-program {}"], "was not found"),
        ([*SCORERS, "--reference", "missing"], "missing"),
        ([*SCORERS, "--scorer-sample", "1"], "no harmless edit"),
    ],
)
def test_the_trainers_mistakes_are_refused(folder, options, cause):
    write(folder, under("class/al", GOOD | {"score.py": ""}) | under("reference", GOOD))
    result = run(*options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert not (folder / "out").exists()


def test_help_warns_of_student_code():
    assert "RUNS STUDENT CODE" in " ".join(CliRunner().invoke(main, ["grade", "--help"]).stdout.split())


def test_own_scorers(folder, monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", "kept-from-students")
    read = "import os, pathlib, sys\ntext = pathlib.Path(sys.argv[1], 'server.py').read_text()\n"
    scorers = {
        "green": "",
        "red": "raise SystemExit(1)",
        "jumpy": read + f"sys.exit(text != {GOOD['server.py']!r})",
        "right": read + COUNTS_DESCRIPTIONS,
    }
    write(folder, under("reference", GOOD) | {"own.toml": CONFIG + 'select = ["argument-description"]'})
    for name, source in scorers.items():
        write(folder, under(f"class/{name}", GOOD | {"score.py": source}))
    result = run(*SCORERS, "--scorer-weight", "40", "--config", "own.toml")
    marks = scores(result)
    assert (marks["green"], marks["red"], marks["right"]) == (6, 6, 10)
    assert marks["jumpy"] < 7
    assert "red baseline" in json.dumps(by_name(result)["red"])
    assert os.environ["LLM_API_KEY"] == "kept-from-students"


def test_the_judge_is_a_weighted_part(folder, model_server):
    points = {"separation": 2, "contract": 2, "data-access": 1, "readability": 0}
    quotes = ["return store.find(name)"]
    marks = {name: {"points": given, "quotes": quotes, "reason": "So so."} for name, given in points.items()}
    model_server.use()
    model_server.script(json.dumps({"dimensions": marks, "disqualifying": []}), Fault(500), "Well done!")
    copies = under("class/al/final", GOOD) | under("class/al/mutant", CAMEL)
    write(folder, copies | under("class/bo", GOOD) | under("class/cy", GOOD) | {"class/di.zip": ""})
    result = run("--judge-weight", "20", "--server", "final")
    assert (result.exit_code, scores(result)) == (1, {"al": 9, "bo": None, "cy": None, "di": None})
    assert "judge-error" in json.dumps(by_name(result)["bo"])
    assert len(model_server.requests) == 3
    sent = json.dumps(model_server.requests[0].body)
    assert "get_owner" in sent
    assert "getOwner" not in sent
