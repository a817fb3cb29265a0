"""The syntax scorers and the command scorer, and what `compare` does with replies that are not servers."""

import json
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from conformance.cli import main
from conformance.compare.replies import unpack
from conformance.compare.syntax import syntax_named
from tests.report.runs import HOSTILE, Page
from tests.schemas import faults

SYNTAX = 'use = "syntax"\nsyntax = "{{type}}"'


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch, model_server):
    monkeypatch.chdir(tmp_path)
    model_server.use()
    return model_server


def experiment(scorer, types=("json",), variant='prompt = "Write {{input}}"'):
    Path("cases.json").write_text(json.dumps([{"input": "$(a) b", "type": each} for each in types]))
    variants = "".join(f'[[variants]]\nname = "{name}"\n{variant}\n' for name in "ab")
    Path("e.toml").write_text(
        f'dataset = "cases.json"\nrepeats = 1\ncode-only = true\n[scorer]\n{scorer}\n{variants}'
    )


def run(*options):
    return CliRunner().invoke(main, ["compare", "e.toml", "--concurrency", "1", *options])


def generations(*keys, status=0):
    result = run("--format", "json")
    assert result.exit_code == status, result.output
    document = json.loads(result.stdout)
    assert faults("compare-report", document) == []
    return [tuple(each[key] for key in keys) for each in document["generations"]]


def command(script, *arguments):
    Path("score.py").write_text(f"import os, sys, time\n{script}")
    return f"command = {json.dumps([sys.executable, '-S', '{{here}}/score.py', *arguments])}"


@pytest.mark.parametrize(
    ("name", "reply", "valid", "wrapped"),
    [
        ("python", "x = 1", True, False),
        ("Python", "```bash\npip install x\n```\n```python3\nx = 1\n```", True, True),
        ("python", "```py\nx = 1\n```\n```py\ndef f(:\n```", False, True),
        ("python", "I cannot do that.", False, False),
        ("python", "```python\n```", False, True),
        ("json", '{"a": "see ```x``` here", "b": null}', True, False),
        ("json", '```json\n{"a": 1}\n```', True, True),
        ("json", '```json {"a": 1}```', True, True),
        ("json", 'Here it is: ```json\n{"a": 1}\n```\nEnjoy it.', True, True),
        ("json", 'Here it is:\n{"a": 1}', True, True),
        ("json", '{"a": 1,}', False, False),
        ("json", '{"a": NaN}', False, False),
        pytest.param("json", "[" * 100_000, False, False, id="deep"),
        ("regex", r"^arn:\w+$", True, False),
        ("regex", r"Error code \d+", True, False),
        ("regex", "```regex\n^a+$\n```\n```python\nimport re\nre.match(\n```", True, True),
        ("regex", "`^a+$`", True, True),
        ("regex", "```^(a+$```", False, True),
        ("regex", "(?x)\na+  # letters\n", True, False),
        ("regex", "import re\nx = 1", False, False),
        ("regex", "I cannot do that.", False, False),
        ("regex", "a{99999999999999999999}", False, False),
    ],
)
def test_the_code_of_a_reply(name, reply, valid, wrapped):
    syntax = syntax_named(name)
    pieces = syntax.code_in_reply(reply)
    assert (bool(pieces) and all(map(syntax.parses, pieces)), unpack(reply).wrapped) == (valid, wrapped)


def test_a_field_chooses_the_syntax(server):
    experiment(SYNTAX, ("python", "json", "regex"))
    server.script("x = (", "x = 1", "x = 1", "```json\n[1]\n```", "(a", "```\n(a)\n```")
    assert generations("score", "wrapped", "problem") == [
        (0, False, "not valid python"),
        (10, False, None),
        (0, False, "not valid json"),
        (10, True, None),
        (0, False, "not valid regex"),
        (10, True, None),
    ]
    assert "syntaxe json incorrecte" in run("--lang", "fr").stdout


def test_prepared_files_are_checked_and_the_command_gets_a_copy():
    scorer = command("os.remove('a.json'); print(4)")
    experiment(
        f'use = ["command", "syntax"]\nsyntax = "json"\nprints-score = true\n{scorer}',
        variant='folders = "{{id}}"',
    )
    Path("1").mkdir()
    Path("1/a.json").write_text("[]")
    Path("1/README.md").write_text("Not JSON.")
    assert generations("score", "syntax_score", "command_score") == [(7, 10, 4)] * 2
    assert Path("1/a.json").exists()


def test_a_command_passes_or_rejects_and_a_changed_script_outdates_its_scores(server):
    script = "assert sys.argv[1] == '$(a) b' and '```' in open(sys.argv[2]).read()\n"
    script += "sys.exit(0 if open(sys.argv[3]).read() == '[1]' else 'wrong list')"
    experiment('use = "command"\n' + command(script, "{{input}}", "{{reply}}", "{{code}}"))
    server.script("```\n[1]\n```", "```\n[2]\n```")
    assert generations("score", "problem") == [
        (10, None),
        (0, "the scorer rejected it: exit status 1: wrong list"),
    ]
    assert run("--step", "aggregate").exit_code == 0
    command("sys.exit(1)")
    assert "--step score" in run("--step", "aggregate").stderr
    assert "gave 0 to every generation" in run().stdout


@pytest.mark.parametrize(
    ("script", "keys", "problem"),
    [
        ("sys.exit(2)", "", "the scorer failed: exit status 2"),
        ("time.sleep(60)", "timeout = 0.1", "stopped after 0.1 s"),
        ("print(5); sys.exit(1)", "prints-score = true", "the scorer failed"),
        ("print(11)", "prints-score = true", "not a number from 0 to 10: '11'"),
        ("print('nan')", "prints-score = true", "not a number"),
    ],
)
def test_a_command_that_gives_no_answer_gives_no_score(server, script, keys, problem):
    experiment(f'use = "command"\n{keys}\n{command(script)}')
    server.default = "[]"
    for score, said in generations("score", "problem", status=2):
        assert score is None
        assert problem in said


def test_a_command_is_given_code_that_reads_like_a_sentence(server):
    experiment(
        'use = "command"\n' + command("assert open(sys.argv[1]).read() == 'Error code .+'", "{{code}}")
    )
    server.default = "Error code .+"
    assert generations("score") == [(10,), (10,)]


def test_replies_that_hold_nothing_to_score_exit_2(server):
    experiment("")
    server.default = "```json\n[]\n```"
    assert generations("status", "wrapped", status=2) == [("no_server", True)] * 2
    assert "<error" in run("--format", "junit").stdout
    assert run("--step", "score").exit_code == 2


@pytest.mark.parametrize(
    ("scorer", "prompt", "message"),
    [
        (SYNTAX, "Write {input} at x://{name}", "write {{input}} for {input}\n"),
        (SYNTAX, "Write", "use one of {{id}}, {{input}}, {{type}}"),
        ('use = "syntax"', "{{input}}", "say which syntax"),
        ('use = "syntax"\nsyntax = "jsn"', "{{input}}", "case '1': unknown syntax 'jsn'"),
        ('syntax = "json"', "{{input}}", "'syntax' needs"),
        ('use = "command"', "{{input}}", "say which command"),
        ('use = "command"\ncommand = ["./absent"]', "{{input}}", "not a program"),
        ('use = "command"\ncommand = ["{{input}}"]', "{{input}}", "may not choose"),
        ('use = "command"\ncommand = ["x", "{{inpt}}"]', "{{input}}", "unknown field 'inpt'"),
    ],
)
def test_a_bad_prompt_or_scorer_sends_nothing(server, scorer, prompt, message):
    experiment(scorer, variant=f'prompt = "{prompt}"')
    result = run()
    assert (result.exit_code, server.requests) == (2, [])
    assert message in result.stderr


def test_a_field_in_the_system_message_is_enough(server):
    experiment(SYNTAX, variant='prompt = "Go."\nsystem = "Write {{input}}"')
    server.default = "[]"
    assert generations("score") == [(10,), (10,)]


def test_the_page_shows_each_reply_as_text(server):
    experiment(SYNTAX)
    server.script("<img src=x>", "[1]")
    page = run("--format", "html").stdout
    assert page.index("<span>&lt;img src=x&gt;</span>") < page.index("<span>[1]</span>")
    server.script("".join(HOSTILE.splitlines()).encode(errors="replace").decode(), "[1]")
    assert Page(run("--format", "html", "--run-dir", "other").stdout).shape() == Page(page).shape()
