import json
from pathlib import Path

import pytest

from conformance.judge import judge_text, judge_tree, load_rubric
from conformance.judge.material import Material
from conformance.judge.prompt import request_for
from conformance.languages import open_tree
from conformance.llm import connect, messages_api
from tests.judge.support import IDS, QUOTE, answer, printed, project, run
from tests.model_server import KEY, Answer, Fault
from tests.schemas import faults

ROOT = Path(__file__).parents[2]
WORKSHOP = (ROOT / "rules/rubrics/workshop.toml").read_text("utf-8")


@pytest.fixture
def folder(tmp_path, model_server):
    model_server.use()
    return project(tmp_path / "project")


def kinds(document):
    return {flag["kind"] for flag in document["flags"]}


def test_the_shipped_rubric_is_the_workshops():
    rubric = load_rubric()
    assert ([each.points for each in rubric.dimensions], rubric.threshold) == ([4, 3, 2, 1], 7)


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
@pytest.mark.parametrize(("points", "status", "score"), [((4, 3, 0, 0), 0, 7), ((4, 2.5, 0, 0), 1, 6.5)])
def test_the_mark_is_our_own_sum(folder, model_server, provider, points, status, score):
    model_server.use(provider)
    reply = json.dumps(json.loads(answer(*points)) | {"score": 10})
    model_server.script(f"```json\n{reply}\n```")
    code, document = printed("judge", folder)
    assert (code, document["score"], document["spread"], document["flags"]) == (status, score, None, [])
    assert document["dimensions"][0]["quotes"][0]["location"]["line"] == 16
    assert faults("judge-report", document) == []
    assert not {"temperature", "top_p", "top_k"} & set(model_server.requests[0].body)


def test_repeats_give_a_mean_and_a_spread(folder, model_server):
    model_server.script(answer(4, 3, 2, 1), answer(2, 2, 1, 1), answer(4, 2, 1, 1))
    code, document = printed("judge", folder, "--repeats", 3)
    assert (code, document["score"], document["spread"], document["scores"]) == (0, 8, 4, [10, 6, 8])
    assert (kinds(document), document["usage"]["input_tokens"]) == ({"unsteady_verdict"}, 30)


@pytest.mark.parametrize("quotes", [[], ["repository.findAll()"], ["("], ["a perfect separation"]])
def test_points_without_a_real_quote_cannot_pass(folder, model_server, quotes):
    model_server.script(answer(quotes=quotes))
    code, document = printed("judge", folder)
    assert (code, document["score"], kinds(document)) == (1, 0, {"unsupported_points"})
    assert [each["claimed"] for each in document["dimensions"]] == [4, 3, 2, 1]


@pytest.mark.parametrize(
    ("quote", "expected"),
    [(QUOTE, (1, 4, set())), ("password = 'invented'", (0, 10, {"unsupported_defect"}))],
)
def test_a_disqualifying_defect_needs_its_quote(folder, model_server, quote, expected):
    model_server.script(answer(defects=[{"id": "secret-in-source", "quote": quote}]))
    code, document = printed("judge", folder)
    assert (code, document["score"], kinds(document)) == expected


def test_a_source_that_does_not_parse_fails_whatever_its_mark(folder, model_server):
    (folder / "store.py").write_text("def lookup(:\n")
    model_server.script(answer())
    code, document = printed("judge", folder)
    assert (code, document["verdict"], kinds(document)) == (1, "fail", {"broken_source"})


@pytest.mark.parametrize(
    "step",
    [
        "I would give it 9 out of 10.",
        '{"note": 9}',
        "[]",
        answer(5, 3, 2, 1),
        answer(-1, 3, 2, 1),
        answer(True, 3, 2, 1),
        answer("nan", 3, 2, 1),
        answer(4, 3, 2),
        answer(defects=[{"id": "invented", "quote": QUOTE}]),
        answer().replace(', "disqualifying": []', ""),
        Answer(stop="refused"),
        Answer(answer(), stop="truncated"),
        Fault(429),
        Fault(500),
        Fault(401, f"bad key {KEY}"),
    ],
)
def test_a_bad_reply_is_an_error_never_a_mark(folder, model_server, step):
    model_server.script(answer(), step)
    result = run("judge", folder, "--repeats", 2, "--format", "json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "internal fault" not in result.stderr
    assert KEY not in result.stderr


def test_with_no_endpoint_the_judge_is_skipped(tmp_path):
    code, document = printed("judge", project(tmp_path))
    assert (code, document["verdict"], document["score"]) == (2, "skipped", None)
    assert faults("judge-report", document) == []
    assert run("judge", tmp_path).exit_code == 2


def test_the_models_words_stay_text(folder, model_server):
    model_server.script(answer(reason="[red]\x1b[2Jfine", quotes=[QUOTE, "made \x1b]0;up entirely"]))
    output = run("judge", folder).stdout
    assert "[red]\\x1b[2Jfine" in output
    assert "\x1b" not in output
    assert output.endswith("pass: 10/10, threshold 7 (one run)\n")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("threshold = 7", "threshold = 7\nmax-characters = 50", "too large to judge"),
        ("threshold = 7", "treshold = 7", "did you mean 'threshold'"),
        ("threshold = 7", "threshold = 14", "threshold"),
        ("points = 4", "points = 0", "points"),
        ('id = "contract"', 'id = "separation"', "more than one dimension"),
        ("cap = 4", "cap = 7", "under the threshold"),
    ],
)
def test_refusals_cost_no_request(folder, model_server, tmp_path, old, new, message):
    (tmp_path / "own.toml").write_text(WORKSHOP.replace(old, new))
    result = run("judge", folder, "--rubric", tmp_path / "own.toml")
    assert (result.exit_code, model_server.requests) == (2, [])
    assert message in result.stderr


def test_any_text_is_marked_out_of_ten_whatever_the_points(model_server, tmp_path):
    (tmp_path / "own.toml").write_text(WORKSHOP.replace("points = 4", "points = 14"))
    model_server.script(answer(9, 3, 2, 1, quotes=["# 42"]))
    judgement = judge_text("It is # 42", load_rubric(tmp_path / "own.toml"), connect(model_server.endpoint()))
    assert (judgement.score, judgement.passed, judgement.rubric.name) == (7.5, True, "own")


@pytest.mark.model
def test_a_real_model_gives_a_mark(local_model):
    tree = open_tree(ROOT / "sample_servers/catalogue_fastmcp")
    judgement = judge_tree(tree, load_rubric(), connect(local_model))
    assert tuple(each.id for each in judgement.dimensions) == IDS
    assert 0 <= judgement.score <= sum(each.claimed for each in judgement.dimensions) <= 10
    assert min(judgement.input_tokens, judgement.output_tokens) > 0


def test_the_reply_is_bounded_where_the_api_allows_it():
    request = request_for(Material.of_text("Some work to mark."), load_rubric())
    quotes = request.json_schema["properties"]["dimensions"]["properties"][IDS[0]]["properties"]["quotes"]
    assert (quotes["maxItems"], quotes["items"]["maxLength"]) == (3, 200)
    assert "max" not in json.dumps(messages_api._unbounded(request.json_schema))
