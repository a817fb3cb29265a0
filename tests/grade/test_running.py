"""`--build` and `--suite`, with real processes."""

import json
import os
import shlex
import sys

import pytest
from click.testing import CliRunner

from conformance.cli import main
from tests.grade.classroom import POM, java_project, python_project, under, write

GOOD = python_project()
# A few lines of JSON-RPC start at once, where an SDK takes seconds. `{server}` is the file that was marked.
STDIO = """import json, os, sys
assert sys.argv[1] == "./server.py" and "LLM_API_KEY" not in os.environ
owners = json.load(open("owners.json"))
for line in sys.stdin:
    request = json.loads(line)
    if "id" not in request:
        continue
    given = request.get("params", {})
    name = given.get("arguments", {}).get("name")
    result = {
        "initialize": {"protocolVersion": given.get("protocolVersion"), "capabilities": {"tools": {}},
                       "serverInfo": {"name": "shop", "version": "1"}},
        "tools/list": {"tools": [{"name": "get_owner", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": owners.get(name)}]},
    }.get(request["method"])
    answer = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
"""
SERVER = 'format-version = 1\n[server]\ncommand = ["{python}", "-I", "-S", "stdio.txt", "{server}"]\n'
CASE = """[[trajectories]]
name = "{0}"
user = "Who owns {0}?"
script = [{{ tool = "get_owner", arguments = {{ name = "{0}" }} }}]
"""
SUITE = SERVER + "".join(
    CASE.format(name) + f'response.contains = ["{team}"]\n'
    for name, team in (("bills", "pay"), ("map", "geo"))
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MCP_CONFORMANCE_DEBUG", "1")
    monkeypatch.setenv("LLM_API_KEY", "kept-from-students")
    return tmp_path


def run(*options):
    return CliRunner().invoke(main, ["grade", "class", "--output", "out", "--format", "json", *options])


def graded(folder, students, *options):
    for name, files in students.items():
        write(folder, under(f"class/{name}", files))
    result = run(*options)
    assert result.exit_code == 0, result.output
    return {each["name"]: each for each in json.loads(result.stdout)["submissions"]}


def building(code):
    return GOOD | {"build": f"#!/bin/sh\n{code}\n"}


def serving(**owners):
    return building("") | {"stdio.txt": STDIO, "owners.json": json.dumps(owners)}


def messages(submission, kind):
    return [flag["message"] for flag in submission["flags"] if flag["kind"] == kind]


def test_a_server_that_does_not_build_is_capped_and_told_why(folder):
    students = {
        "clean": building('test -z "$LLM_API_KEY" && touch built'),
        "broken": building(r'printf "\033[31m$PWD/A.java:3: error: no\033[0m\n1 error\n"; exit 1'),
        "no-script": GOOD,
        "slow": building("sleep 60"),
    }
    found = graded(folder, students, "--build", "./build", "--build-timeout", "1")
    assert {name: (each["score"], each["runs"][0]["error"]) for name, each in found.items()} == {
        "clean": (10, ""),
        "broken": (4, "exit status 1: ./A.java:3: error: no"),
        "no-script": (4, "cannot start './build': No such file or directory"),
        "slow": (4, "stopped after 1 s"),
    }
    assert messages(found["slow"], "does-not-build") == ["the server does not build: stopped after 1 s"]
    assert not messages(found["clean"], "does-not-build")
    assert not list(folder.rglob("built"))
    assert os.environ["LLM_API_KEY"] == "kept-from-students"


@pytest.mark.parametrize(("cap", "score"), [(1.5, 1.5), (10, 10)])
def test_the_cap_is_that_of_a_server_that_cannot_start(folder, cap, score):
    write(folder, {"own.toml": f"format-version = 1\n[rules.server-starts]\ncap = {cap}"})
    assert graded(folder, {"al": GOOD}, "--build", "false", "--config", "own.toml")["al"]["score"] == score


def test_the_build_starts_in_the_servers_project_without_old_classes(folder):
    scorer = {"pom.xml": POM.format(""), "src/test/java/ATest.java": "class ATest {}"}
    files = under("server", java_project() | {"target/old.jar": ""}) | under("scorer", scorer)
    check = "sh -c 'test -d src/main -a ! -e target'"
    assert graded(folder, {"al": files}, "--build", check)["al"]["runs"][0]["passed"]


def test_a_class_in_which_nothing_builds_is_pointed_out(folder):
    write(folder, under("class/al", GOOD) | under("class/bo", GOOD))
    assert "aucun serveur ne compile" in run("--build", "false", "--lang", "fr").stderr


def test_failed_cases_cap_the_score(folder):
    write(folder, {"suite.toml": SUITE})
    students = {
        "right": serving(bills="pay", map="geo"),
        "half": serving(bills="pay", map="nobody"),
        "dead": serving() | {"owners.json": ""},
        "unbuilt": serving() | {"build": "#!/bin/sh\nexit 1"},
    }
    found = graded(folder, students, "--build", "./build", "--suite", "suite.toml", "--suite-cap", "8")
    assert {name: each["score"] for name, each in found.items()} == {
        "right": 10,
        "half": 6,
        "dead": 4,
        "unbuilt": 4,
    }
    assert found["half"]["runs"][1]["cases"] == [
        {"name": "bills", "passed": True, "reason": ""},
        {"name": "map", "passed": False, "reason": "expected 'geo' in the response, found 'nobody'"},
    ]
    assert messages(found["half"], "suite-failed") == ["the running server fails these cases: map"]
    assert "JSONDecodeError" in found["dead"]["runs"][1]["cases"][0]["reason"]
    assert [each["kind"] for each in found["unbuilt"]["runs"]] == ["build"]


@pytest.mark.parametrize(
    ("options", "suite", "cause"),
    [
        (["--build", "no-such-program package"], "", "'no-such-program' was not found"),
        (["--build", " "], "", "is empty"),
        (["--build", "true && true"], "", "no shell"),
        (["--build", "true", "--build-timeout", "0"], "", "positive number"),
        (["--suite-cap", "5"], "", "needs --suite"),
        (["--suite-cap", "11"], SUITE, "between 0 and 10"),
        ([], SUITE.replace("{python}", "no-such-program"), "'no-such-program' was not found"),
        ([], SUITE.replace(SERVER, "format-version = 1\n"), "needs the 'command'"),
        ([], SUITE.replace("script = ", "expected = "), "give it a 'script'"),
        ([], SUITE + 'response.judge = "Polite"', "no model is asked"),
        ([], SUITE + 'env.KEY = "{env:GITHUB_TOKEN}"', "looks like a secret"),
        ([], SUITE + 'env.KEY = "{env:NOT_SET_HERE}"', "which is not set"),
        ([], SERVER + CASE.format("map") + 'forbidden = ["drop"]', "accepts any answer"),
    ],
)
def test_the_trainers_mistakes_mark_nobody(folder, options, suite, cause):
    write(folder, under("class/al", GOOD) | {"suite.toml": suite})
    result = run(*options, *(["--suite", "suite.toml"] if suite else []))
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert not (folder / "out").exists()


def test_a_program_that_is_found_and_cannot_start_is_the_trainers_error(folder):
    write(folder, under("class/al", GOOD) | under("reference", GOOD) | {"tool": "not a program"})
    (folder / "tool").chmod(0o700)
    command = f"{shlex.quote(str(folder / 'tool'))} {{}}"
    write(folder, {"suite.toml": SUITE.replace("{python}", str(folder / "stale"))})
    write(folder, {"stale": "#!/no/such/interpreter\n"})
    (folder / "stale").chmod(0o700)
    for options in (
        ["--build", command],
        ["--run-scorers", command, "--reference", "reference"],
        ["--suite", "suite.toml"],
    ):
        result = run(*options)
        assert (result.exit_code, "cannot start" in result.stderr) == (2, True), options


@pytest.mark.parametrize("command", ["./score {}", f"{shlex.quote(sys.executable)} -I -S score.py {{}}"])
def test_a_missing_script_costs_only_the_student_who_lacks_it(folder, command):
    write(folder, under("reference", GOOD))
    found = graded(folder, {"al": GOOD}, "--run-scorers", command, "--reference", "reference")["al"]
    assert found["score"] == 7
    assert "No such file" in messages(found, "scorer-error")[0]
