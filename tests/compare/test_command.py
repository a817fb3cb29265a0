import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from conformance.cli import main
from tests.model_server import Answer, Fault

SHIPPED = Path(__file__).parents[2] / "sample_servers/experiments/with_and_without_skill.toml"
GOOD = (SHIPPED.parent / "with_skill/books/server.py").read_text()
BAD = (SHIPPED.parent / "without_skill/books/server.py").read_text()
PROMPTS = ('prompt = "plain {{task}}"', 'prompt = "careful {{task}}"')
RUBRIC = """task = "Mark this answer to {{task}}."
threshold = 5
dimensions = [{id = "clear", points = 2, evidence = "a line", none = "no", part = "some", all = "yes"}]
"""


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def experiment(variants=PROMPTS, top="repeats = 1", tasks=("one", "two")):
    rows = [{"task": task, "required_tools": ["find_book"]} for task in tasks]
    Path("cases.json").write_text(json.dumps(rows))
    tables = (f'[[variants]]\nname = "{name}"\n{body}\n' for name, body in zip("abc", variants, strict=False))
    Path("e.toml").write_text(f'dataset = "cases.json"\n{top}\n{"".join(tables)}')


def run(*options, path="e.toml"):
    return CliRunner().invoke(main, ["compare", str(path), "--concurrency", "1", *options])


def report(*options, status=0, **where):
    result = run("--format", "json", *options, **where)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


def column(document, key):
    return [variant[key] for variant in document["variants"]]


def by_prompt(body):
    return GOOD if "careful" in json.dumps(body) else f"Here it is:\n```python\n{BAD}```"


def generator(script, *arguments):
    Path("gen.py").write_text(f"import os, pathlib, sys, time\nGOOD = {GOOD!r}\n{script}")
    return f"command = {json.dumps([sys.executable, '{{here}}/gen.py', *arguments])}"


@pytest.fixture
def server(model_server):
    model_server.use()
    model_server.default = by_prompt
    return model_server


def test_the_shipped_experiment_needs_no_model_and_leaves_nothing(tmp_path):
    found = report(path=SHIPPED)
    assert found["verdict"] == "better"
    assert "illustrations" in found["note"]
    assert [group["value"] for group in found["breakdowns"][1]["groups"]] == ["easy", "hard"]
    assert {"id": "tool-description", "baseline": 0.4, "variant": 1} in found["comparisons"][0]["moved_rules"]
    assert not list(tmp_path.iterdir())


def test_the_shipped_experiment_needs_no_extra():
    blocked = "sys.modules.update(dict.fromkeys(['scipy', 'openai', 'anthropic', 'mcp', 'httpx2']))"
    script = f"import sys; {blocked}; from conformance.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", script, "compare", SHIPPED], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("form", ["text", "json", "junit", "html"])
def test_worse_exits_1_in_every_format(server, form):
    experiment(PROMPTS[::-1], "repeats = 3")
    assert run("--format", form, "--output", "out").exit_code == 1
    assert "worse" in Path("out").read_text()


def test_a_run_resumes_and_only_a_changed_prompt_is_sent_again(server):
    experiment(top="repeats = 3\ncode-only = true")
    first = report()
    assert (first["verdict"], column(first, "wrapped"), first["warnings"]) == ("better", [6, 0], [])
    assert first["usage"] == {"input_tokens": 120, "output_tokens": 60}
    assert report() == first
    assert len(server.requests) == 12
    experiment((PROMPTS[0], 'prompt = "new {{task}}"'), "repeats = 3")
    assert "--step generate" in run("--step", "aggregate").stderr
    assert report()["verdict"] == "inconclusive"
    assert len(server.requests) == 18


def test_the_steps_run_apart_and_the_last_two_need_no_model(server, monkeypatch):
    experiment()
    assert "--step generate" in run("--step", "score").stderr
    assert report("--step", "generate")["done"] == 4
    monkeypatch.delenv("LLM_ENDPOINT")
    assert "--step score" in run("--step", "aggregate").stderr
    assert run("--step", "score").exit_code == 0
    assert column(report("--step", "aggregate"), "mean")[1] == 10
    experiment(top='repeats = 1\nscorer.profile = "workshop"')
    assert "--step score" in run("--step", "aggregate").stderr


def test_no_server_scores_0_and_a_failure_is_counted_apart_then_retried(server):
    experiment(tasks=("one", "two", "three"))
    server.script("No, thanks.", GOOD, BAD, Fault(500), GOOD, Answer(stop="truncated"))
    found = report()
    assert (column(found, "no_server"), column(found, "failed")) == ([1, 0], [0, 2])
    [comparison] = found["comparisons"]
    assert (comparison["cases"], comparison["difference"], comparison["verdict"]) == (1, 10, "inconclusive")
    assert column(report(), "failed") == [0, 1]
    assert len(server.requests) == 7


def test_nothing_to_compare_exits_2(server):
    experiment()
    server.default = Fault(500)
    assert "nothing could be compared" in report(status=2)["warnings"][-1]


def test_a_bad_key_stops_the_run_and_loses_nothing(server):
    experiment()
    server.script(BAD, Fault(401))
    stopped = run()
    assert (stopped.exit_code, len(server.requests)) == (2, 2)
    assert "LLM_API_KEY" in stopped.stderr
    assert column(report(), "failed") == [0, 0]
    assert len(server.requests) == 5


@pytest.mark.parametrize("again", [["--batch"], []])
def test_an_interrupted_batch_is_collected_not_sent_again(server, again):
    server.use("anthropic")
    experiment()

    def then_break(body):
        server.batch_faults.append(Fault(500))
        return BAD

    server.script(then_break, Fault(result="expired"))
    assert run("--batch").exit_code == 2
    assert column(report(*again), "failed") == [0, 1]
    assert sum(request.method == "POST" for request in server.requests) == 1
    assert column(report("--batch"), "failed") == [0, 0]
    assert [len(batch) for batch in server.batches.values()] == [4, 1]


def test_generated_code_cannot_switch_rules_off(server):
    experiment()
    server.script(BAD, "# mcp-conformance: ignore-file[tool-description] because\n" + BAD)
    first, second = report()["generations"][:2]
    assert second["rules"] == first["rules"]
    assert second["rules"]["tool-description"] is False


def test_variants_that_differ_twice_are_warned_of_and_several_share_the_risk(server):
    Path("skill.md").write_text("Write {{braces}}.")
    experiment((*PROMPTS, PROMPTS[0] + '\nmodel = "other"\nskills = ["skill.md"]'))
    found = report()
    assert "'c' and 'a' differ in more than one thing (skills, model)" in found["warnings"][0]
    assert found["comparisons"][0]["confidence"] == 0.975
    assert server.requests[2].body["messages"][0]["content"] == "Write {{braces}}."


@pytest.mark.parametrize(
    ("second", "top", "message"),
    [
        ('prompt = "{{tsk}}"', "", "variant 'b', case '1': unknown field 'tsk'; did you mean 'task'?"),
        ('promt = "x"', "", "unknown key 'promt'"),
        ('prompt = "x"\nfolders = "{{id}}"', "", "exactly one"),
        ('prompt-file = "gone"', "", "gone: No such file"),
        ('folders = "same"', "", "for each case"),
        ('command = ["{{task}}"]', "", "may not choose"),
        ('command = ["./absent"]', "", "not a program"),
        (PROMPTS[1], 'breakdown = ["level"]', "unknown field 'level'"),
        (PROMPTS[1], 'scorer.profile = "nope"', "unknown profile"),
        (PROMPTS[1], "repeats = 0", "repeats"),
    ],
)
def test_a_bad_experiment_sends_nothing(server, second, top, message):
    experiment((PROMPTS[0], second), top)
    result = run()
    assert (result.exit_code, server.requests) == (2, [])
    assert message in result.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [("[]", "no case"), ("[1]", "an object"), ("[{", "not valid JSON"), ('[{"id": 2}, {}]', "the id '2'")],
)
def test_a_bad_dataset(text, message):
    experiment()
    Path("cases.json").write_text(text)
    assert message in run().stderr


def mark(quote):
    return json.dumps({"dimensions": {"clear": {"quotes": [quote], "reason": "r", "points": 1}}})


def test_the_judge_alone_marks_any_text_once(server):
    Path("r.toml").write_text(RUBRIC)
    experiment(top='repeats = 1\nscorer = {use = "judge", rubric = "r.toml"}')
    server.script("A short poem.", "A short poem.", "", "A short poem.")
    server.script(mark("short poem"), mark("short poem"), "not JSON", "A short poem.")
    server.default = mark("short poem")
    assert [each["score"] for each in report()["generations"]] == [5, 5, None, None]
    assert "answer to one." in json.dumps(server.requests[4].body)
    assert len(server.requests) == 7
    # Only the empty reply is asked for again, and then marked.
    assert [each["score"] for each in report()["generations"]] == [5, 5, 5, None]
    assert len(server.requests) == 9


def test_both_scorers_weigh_the_same(server):
    Path("r.toml").write_text(RUBRIC)
    experiment(top='repeats = 1\nscorer = {use = "both", rubric = "r.toml"}', tasks=["one"])
    server.script("No.", GOOD, mark("from fastmcp import FastMCP"))
    assert column(report(), "mean") == [0, 7.5]
    assert len(server.requests) == 3


def test_a_generator_gets_fields_as_text_and_runs_once():
    task = "$(touch x); `touch y` > z"
    script = "open(sys.argv[3], 'a').write(sys.argv[2] + '\\n')\n"
    script += "print(GOOD) if sys.argv[1] == 'print' else pathlib.Path('app.py').write_text(GOOD)"
    log = Path("log")
    variants = [generator(script, how, "{{task}}", "../../../../log") for how in ("print", "write")]
    experiment(variants, tasks=[task])
    for _ in range(2):
        assert column(report("--run-dir", "run"), "mean") == [10, 10]
    assert log.read_text().splitlines() == [task, task]
    generator(script + "\n# changed")
    report("--run-dir", "run")
    assert len(log.read_text().splitlines()) == 4


def test_a_generator_that_fails_or_hangs_has_no_score():
    script = "time.sleep(float(sys.argv[1])); sys.exit('no luck')"
    experiment([generator(script, "0"), generator(script, "60") + "\ntimeout = 0.2"], tasks=["one"])
    failed, hung = (each["problem"] for each in report(status=2)["generations"])
    assert "status 1: no luck" in failed
    assert "stopped after 0.2 s" in hung


def test_an_interrupt_stops_the_generators(tmp_path):
    command = generator("open(f'{os.getpid()}.pid', 'w'); time.sleep(30)")
    experiment([command, command], tasks=["one"])
    process = subprocess.Popen([sys.executable, "-m", "conformance", "compare", "e.toml"])
    deadline = time.monotonic() + 20
    while len(started := list(tmp_path.rglob("*.pid"))) < 2 and time.monotonic() < deadline:
        time.sleep(0.05)
    process.send_signal(signal.SIGTERM)
    assert (process.wait(10), len(started)) == (130, 2)
    for file in started:
        with pytest.raises(ProcessLookupError):
            os.kill(int(file.stem), 0)


def test_a_link_in_the_run_folder_is_not_written_through(server, tmp_path):
    experiment()
    report("--run-dir", "run")
    Path("run/generations").rename("old")
    Path("outside").mkdir()
    Path("run/generations").symlink_to(tmp_path / "outside")
    assert "leads out" in run("--run-dir", "run").stderr
    assert not list(Path("outside").iterdir())


@pytest.mark.model
def test_with_a_real_model(local_model):
    prompts = [
        f'prompt = "{ask} {{{{task}}}}"\nmax-tokens = 120'
        for ask in ("Say only the word", "Repeat this word:")
    ]
    experiment(prompts)
    result = run("--format", "json")
    found = json.loads(result.stdout)
    assert column(found, "model") == [local_model.model] * 2
    assert len(found["generations"]) == 4
    assert all(each["usage"]["output_tokens"] for each in found["generations"])
    assert result.exit_code == 2  # A word is no server, so nothing can be scored.
    assert run("--format", "json").stdout == result.stdout
