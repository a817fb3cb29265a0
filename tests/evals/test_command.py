import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from conformance.cli import main
from conformance.evals.tools import vague
from tests.model_server import Answer, Fault

EXAMPLE = Path(__file__).parents[2] / "examples/evals/catalogue.toml"
OWNER = {
    "name": "owner",
    "description": "Who owns a service.",
    "inputSchema": {"type": "object", "properties": {"name": {"type": "string", "description": "Its name"}}},
}
TOOLS = '[tools]\nfile = "tools.json"\n'
CASE = '[[cases]]\nname = "ask"\nuser = "Who owns billing?"\n'
EXPECTED = 'expected = [{ tool = "owner", arguments = { name = "billing" } }]\n'
SUITE = TOOLS + CASE + EXPECTED
TRACKS = '[[tracks]]\nname = "full"\n[[tracks]]\nname = "vague"\nvague = true\n'
RIGHT = Answer(calls=[("owner", {"name": "billing"})])
SERVER = """
import os
from mcp.server.mcpserver import MCPServer
mcp = MCPServer("s")
@mcp.tool(description=os.environ.get("ABOUT", "Said at run time."))
def owner(name: str) -> str:
    open("called", "w").close()
    return "payments"
mcp.run()
"""


def invoke(*arguments):
    return CliRunner().invoke(main, ["eval", *map(str, arguments)])


@pytest.fixture
def run(tmp_path, model_server, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model_server.use()
    (tmp_path / "tools.json").write_text(json.dumps({"tools": [OWNER]}))

    def run_suite(text, *options):
        (tmp_path / "suite.toml").write_text(text, "utf-8")
        return invoke(tmp_path / "suite.toml", *options)

    return run_suite


def cases(result):
    return json.loads(result.stdout)["cases"]


def offered(request):
    return [tool["function"] for tool in request.body["tools"]]


def test_the_example_reads_the_java_sample_and_compares_tracks(model_server, tmp_path, monkeypatch):
    calls = {
        "Which team": [("get_owner", {"name": "billing"})],
        "Which serv": [("search_services", {"keyword": "Invoices", "max_tier": 2})],
        "And what i": [("find_service", {"name": "billing"})],
    }

    def answer(body):
        described = "description" in json.dumps(body["tools"])
        return Answer("ok", calls.get(body["messages"][-1]["content"][:10], []) if described else [])

    model_server.use()
    model_server.default = answer
    monkeypatch.chdir(tmp_path)
    result = invoke(EXAMPLE, "--format", "json")
    assert result.exit_code == 0, result.output
    assert [case["status"] for case in cases(result) if case["track"] == "described"] == ["pass"] * 4
    assert [case["status"] for case in cases(result) if case["track"] == "vague"] == ["fail"] * 3 + ["pass"]
    roles = max(([m["role"] for m in each.body["messages"]] for each in model_server.requests), key=len)
    assert roles == ["system", "user", "assistant", "tool", "assistant", "user"]


@pytest.mark.model
def test_the_example_runs_on_a_real_model(local_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = invoke(EXAMPLE, "--case", "owner of a service", "--concurrency", 1, "--format", "json")
    assert result.exit_code in (0, 1), result.output
    assert [(case["model"], case["track"]) for case in cases(result)] == [
        (local_model.model, "described"),
        (local_model.model, "vague"),
    ]
    assert all(
        0 <= case["score"] <= 1 and case["repeats"][0]["usage"]["input_tokens"] > 0 for case in cases(result)
    )


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_each_model_gets_each_repeat_with_the_schema_unchanged(run, model_server, provider):
    model_server.use(provider)
    model_server.default = lambda body: RIGHT if body["model"] == "good" else "No idea."
    result = run(SUITE, "--model", "good", "--model", "bad", "--repeats", 2, "--format", "json")
    assert result.exit_code == 1
    assert [(case["model"], case["score"]) for case in cases(result)] == [("good", 1), ("bad", 0)]
    assert len(model_server.requests) == 4
    assert json.dumps(OWNER["inputSchema"]) in json.dumps(model_server.requests[0].body)


@pytest.mark.parametrize("step", [Fault(500), Answer(stop="refused"), Answer(stop="truncated")])
def test_no_reply_is_neither_a_zero_nor_no_call(run, model_server, step):
    model_server.script(step)
    result = run(TOOLS + CASE + "expected = []", "--format", "json")
    assert result.exit_code == 2
    assert [(case["status"], case["score"]) for case in cases(result)] == [("error", None)]


def test_malformed_arguments_fail_their_case_only(run, model_server):
    model_server.script(Answer(calls=[("owner", '{"name": ')]), RIGHT)
    result = run(SUITE + CASE.replace("ask", "again") + EXPECTED, "--concurrency", 1, "--format", "json")
    assert result.exit_code == 1
    assert [case["status"] for case in cases(result)] == ["fail", "pass"]


def test_a_scripted_suite_needs_no_endpoint_and_says_so(run, monkeypatch):
    monkeypatch.delenv("LLM_ENDPOINT")
    result = run(SUITE + EXPECTED.replace("expected", "script"))
    assert result.exit_code == 0
    assert "scripted" in result.stdout
    assert run(SUITE + "script = []").exit_code == 1
    assert "--model is not put to the test" in run(SUITE + "script = []", "--model", "x").stderr
    unscripted = run(SUITE)
    assert unscripted.exit_code == 2
    assert "LLM_ENDPOINT" in unscripted.stderr


def test_a_run_resumes_without_paying_twice(run, model_server, tmp_path):
    options = ("--run-dir", tmp_path / "run", "--repeats", 3, "--concurrency", 1)
    model_server.script(RIGHT, Fault(500), RIGHT, RIGHT)
    assert run(SUITE, *options).exit_code == 2
    resumed = run(SUITE, *options)
    assert (resumed.exit_code, len(model_server.requests)) == (0, 4)
    assert "replayed" in resumed.stdout


def test_by_default_an_unfinished_run_resumes_and_a_finished_one_is_asked_again(run, model_server):
    suite = SUITE + CASE.replace("ask", "again") + EXPECTED
    model_server.script(RIGHT, Fault(401), RIGHT, "No idea.", Fault(500), "No idea.")

    def outcome(*options):
        result = run(suite, "--concurrency", 1, *options)
        return result.exit_code, len(model_server.requests), "replayed" in result.stdout

    assert outcome() == (2, 2, False)
    assert outcome() == (0, 3, True)
    assert outcome("--run-dir", ".mcp-conformance/eval/suite") == (0, 3, True)
    assert outcome() == (1, 5, False)
    assert outcome() == (1, 6, True)


def test_finishing_one_case_keeps_the_replies_of_an_unfinished_run(run, model_server):
    suite = SUITE + CASE.replace("ask", "again") + EXPECTED
    model_server.script(RIGHT, Fault(500), RIGHT)
    assert run(suite, "--concurrency", 1).exit_code == 2
    assert run(suite, "--case", "again").exit_code == 0
    captured = run(suite, "--case", "ask", "--capture")
    assert (captured.exit_code, len(model_server.requests)) == (0, 3)
    assert "1 reply, not asked again" in captured.stderr


def test_a_suite_that_calls_no_model_writes_nothing(run, tmp_path):
    assert run(SUITE + EXPECTED.replace("expected", "script")).exit_code == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["suite.toml", "tools.json"]


@pytest.mark.parametrize(
    ("fault", "advice"),
    [(Fault(401), "LLM_API_KEY"), (Fault(404), "LLM_ENDPOINT"), (Fault(404, "unknown model"), "LLM_MODEL")],
)
def test_a_wrong_setup_stops_the_run_with_one_message(run, model_server, fault, advice):
    model_server.default = fault
    result = run(SUITE, "--repeats", 20, "--concurrency", 2)
    assert (result.exit_code, result.stdout, result.stderr.count(advice)) == (2, "", 1)
    assert len(model_server.requests) <= 2


@pytest.mark.parametrize("form", ["text", "json"])
def test_a_reader_that_leaves_early_changes_nothing(run, form):
    run(SUITE + EXPECTED.replace("expected", "script"))
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "conformance", "eval", "suite.toml", "--format", form]
    ended = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, check=False)
    os.close(writing)
    assert (ended.returncode, ended.stderr) == (0, b"")


@pytest.mark.parametrize(("form", "start"), [("junit", "<?xml"), ("html", "<!doctype"), ("json", "{")])
def test_a_report_goes_to_a_file(run, model_server, tmp_path, form, start):
    model_server.script(RIGHT)
    assert run(SUITE, "--format", form, "--output", tmp_path / "out").exit_code == 0
    assert (tmp_path / "out").read_text("utf-8").lower().startswith(start)


def test_a_track_has_its_own_tools_and_expectations_with_defaults_on_both_sides(run, model_server):
    model_server.default = lambda body: Answer(calls=[("q", {"n": 3})]) if "'q'" in str(body) else RIGHT
    tracks = """
[[tracks]]
name = "full"
[[tracks]]
name = "terse"
tools.inline = [{ name = "q", inputSchema = { type = "object", properties = { n = { default = 3 } } } }]
"""
    own = 'on-track.terse = { expected = [{ tool = "q" }], critics = [{ argument = "n" }] }\n'
    assert [case["score"] for case in cases(run(SUITE + own + tracks, "--format", "json"))] == [1, 1]


def test_a_vague_tool_keeps_arguments_and_values_named_description():
    inner = {"description": "x", "default": {"description": "kept"}}
    schema = {"properties": {"description": inner}, "$defs": {"title": {"anyOf": [{"title": "x"}]}}}
    assert vague({"name": "t", "description": "x", "inputSchema": schema}) == {
        "name": "t",
        "inputSchema": {
            "properties": {"description": {"default": {"description": "kept"}}},
            "$defs": {"title": {"anyOf": [{}]}},
        },
    }


def test_a_live_server_is_listed_and_never_called(run, model_server, tmp_path):
    (tmp_path / "server.py").write_text(SERVER)
    model_server.script(RIGHT)
    result = run('[server]\ncommand = ["{python}", "server.py"]\n' + CASE + EXPECTED)
    assert result.exit_code == 0, result.output
    assert offered(model_server.requests[0])[0]["description"] == "Said at run time."
    assert not (tmp_path / "called").exists()


def test_a_part_unknown_in_the_sources_stops_the_run_until_it_is_given(run, model_server, tmp_path):
    (tmp_path / "server.py").write_text(
        SERVER.replace('os.environ.get("ABOUT", "Said at run time.")', "input()")
    )
    sources = '[tools]\nsources = "server.py"\n'
    result = run(sources + CASE + EXPECTED)
    assert (result.exit_code, model_server.requests) == (2, [])
    assert "server.py:6: tool 'owner' has parts that are unknown: description" in result.stderr
    model_server.script(RIGHT)
    assert run(sources + 'inline = [{ name = "owner" }]\n' + CASE + EXPECTED).exit_code == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TOOLS, "has no [[cases]]"),
        (CASE + EXPECTED, "names no tools"),
        (TOOLS + CASE, "key 'expected' is missing"),
        (SUITE + CASE + EXPECTED, "2 cases are named 'ask'"),
        (SUITE + "critic = []", "did you mean 'critics'? (in cases[0])"),
        (SUITE.replace('"owner"', '"ownr"'), "did you mean 'owner'? (in cases[0].expected[0].tool"),
        (SUITE.replace("{ name =", "{ nam ="), "unknown argument 'nam'"),
        (SUITE.replace('"billing" }', "nan }"), "(in cases[0].expected[0].arguments.name)"),
        (SUITE + 'critics = [{ argument = "nme" }]', "(in cases[0].critics[0]"),
        (SUITE + 'critics = [{ argument = "name", tool = "x" }]', "applies to no expected call"),
        (SUITE + 'critics = [{ argument = "name" }, { argument = "name" }]', "already has a critic"),
        (SUITE + 'critics = [{ argument = "name", kind = "numeric" }]', "needs a 'range'"),
        (SUITE + 'critics = [{ argument = "name", kind = "datetime" }]', "is not a date"),
        (SUITE + 'critics = [{ argument = "name", weight = -1 }]', "critics[0].weight"),
        (SUITE + "on-track.other.expected = []", "unknown track 'other'"),
        (SUITE + '[[tracks]]\nname = "v"\nvague = true', "nothing could fail"),
        (SUITE.replace("tools.json", "none.json"), "tools.file: "),
        ('tools.inline = [{ name = "a", input_schema = {} }]\n' + CASE, "tools.inline[0]: unknown key"),
    ],
)
def test_a_bad_suite_is_named_before_any_request(run, model_server, text, message):
    result = run(text)
    assert (result.exit_code, model_server.requests) == (2, [])
    assert "suite.toml: " in result.stderr
    assert message in result.stderr


@pytest.mark.parametrize(
    ("listing", "message"),
    [
        ({"tools": [OWNER], "nextCursor": "2"}, "only some of the tools"),
        ({"tools": [OWNER], "nextCursor": ""}, "only some of the tools"),
        (
            {"tools": [OWNER | {"_meta": {"mcp-conformance/unknown": ["inputSchema"]}}]},
            "tools[0]: tool 'owner'",
        ),
        ({"tools": [OWNER, OWNER]}, "2 tools named 'owner'"),
        ({"result": {"tools": [7]}}, "must be an object"),
        ({"prompts": []}, "expected the result of tools/list"),
    ],
)
def test_a_doubtful_listing_is_refused(run, tmp_path, listing, message):
    (tmp_path / "tools.json").write_text(json.dumps(listing))
    assert message in run(SUITE).stderr


def test_a_baseline_alone_can_fail(run, model_server):
    model_server.default = "No idea."
    assert run(SUITE + TRACKS, "--track", "vague").exit_code == 1


def test_captured_cases_pass_when_pasted(run, model_server):
    name = 'é "x"\n\x1b[2J\x7f😀'
    model_server.default = Answer(calls=[("owner", {"name": name})])
    context = 'context = [{ role = "assistant", calls = [{ tool = "owner", result = "" }] }]\n'
    captured = run(TOOLS + CASE + context + TRACKS, "--capture")
    assert (captured.exit_code, len(model_server.requests)) == (0, 1)
    assert "\x1b" not in captured.stdout
    [case] = tomllib.loads(captured.stdout)["cases"]
    assert case["expected"] == [{"tool": "owner", "arguments": {"name": name}}]
    assert case["context"] == tomllib.loads(context)["context"]
    assert run(TOOLS + captured.stdout).exit_code == 0


def test_a_refusal_is_not_captured_as_no_call(run, model_server):
    model_server.script(Answer(stop="refused"))
    captured = run(TOOLS + CASE, "--capture")
    assert captured.exit_code == 2
    assert "expected" not in tomllib.loads(captured.stdout)["cases"][0]


def test_cases_and_trajectories_follow_a_track_that_renames_a_tool(run, monkeypatch):
    monkeypatch.delenv("LLM_ENDPOINT")
    script = EXPECTED.replace("expected", "script")
    trajectory = f"""
[[trajectories]]
name = "steps"
user = "Who owns billing?"
results = [{{ tool = "owner", text = "payments" }}]
response.contains = ["payments"]
{EXPECTED}{script}
[[tracks]]
name = "terse"
tools.inline = [{{ name = "q" }}]
rename.owner = "q"
"""
    result = run(SUITE + script + trajectory, "--format", "json")
    assert [case["status"] for case in cases(result)] == ["pass", "pass"]
    assert '"owner"' not in result.stdout
    judged = run(SUITE + script + trajectory.replace('contains = ["payments"]', 'judge = "Is polite"'))
    assert judged.exit_code == 2
    assert "judge was skipped" in judged.stdout
