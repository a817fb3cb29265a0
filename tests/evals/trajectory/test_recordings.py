import json
import re

import pytest

from conformance.llm import connect
from conformance.model.errors import UsageError
from tests.evals.trajectory.support import reasons, run, statuses
from tests.model_server import Answer

CALL = {"name": "balance", "args": {"customerId": 2}}
RESULT = {"name": "balance", "response": {"amount": "99.10"}}
USES = {"tool_uses": [CALL, {"name": "adk_request_confirmation"}], "tool_responses": [RESULT]}
EVENTS = {
    "invocation_events": [
        {"author": "agent", "content": {"parts": [{"function_call": CALL}]}},
        {"author": "agent", "content": {"parts": [{"function_response": RESULT}]}},
    ]
}
USE = {"tool_name": "balance", "tool_input": CALL["args"], "mock_tool_output": "99.10"}
LEGACY = [{"query": "Balance?", "expected_tool_use": [USE], "reference": "I cannot say."}]
CHAT = [
    {"role": "system", "content": "Help."},
    {"role": "user", "content": "Balance?"},
    {
        "role": "assistant",
        "tool_calls": [{"id": "1", "function": {"name": "balance", "arguments": '{"customerId": 2}'}}],
    },
    {"role": "tool", "tool_call_id": "1", "content": [{"type": "text", "text": "99.10"}]},
    {"role": "assistant", "content": "I cannot say."},
]


def turn(data):
    said = {"parts": [{"text": "It is 99.10", "thought": True}, {"text": "I cannot say."}]}
    return {
        "user_content": {"parts": [{"text": "Balance?"}]},
        "final_response": said,
        "intermediate_data": data,
    }


def evalset(**cases):
    listed = [{"eval_id": name, "conversation": [*map(turn, turns)]} for name, turns in cases.items()]
    return {"eval_set_id": "set", "eval_cases": listed}


def camel_case(data):
    text = re.sub(
        r'"\w+":', lambda key: re.sub("_(.)", lambda m: m[1].upper(), key[0]), json.dumps(data["eval_cases"])
    )
    return data | {"eval_cases": json.loads(text)}


def write(folder, **files):
    for name, data in files.items():
        (folder / f"{name}.json").write_text(data if isinstance(data, str) else json.dumps(data))


@pytest.mark.parametrize(
    "data",
    [
        evalset(one=[USES]),
        evalset(one=[EVENTS]),
        camel_case(evalset(one=[USES])),
        camel_case(evalset(one=[EVENTS])),
        LEGACY,
        [{"name": "one", "data": LEGACY}],
        CHAT,
        {"messages": CHAT},
    ],
)
def test_every_form_tells_the_same_story(tmp_path, data):
    write(tmp_path, run=data)
    case = """
        trace = "run.json"
        expected = [{ tool = "balance", arguments = { customerId = 2 } }]
        response = { contains = ["cannot say"], excludes = ["99.10"] }
        effects.never-returned = ["99.10"]"""
    assert statuses(run(case, folder=tmp_path)) == {
        "trajectory": "pass",
        "response": "pass",
        "effects": "fail",
    }


def test_a_recording_is_held_to_an_evalset_by_id_and_by_turn(tmp_path):
    write(
        tmp_path,
        wanted=evalset(good=[USES], late=[USES, {}], short=[USES, {}]),
        run=evalset(short=[EVENTS], late=[{}, EVENTS], good=[EVENTS]),
    )
    case = 'trace = "run.json"\nevalset = "wanted.json"\n'
    assert reasons(run(case, folder=tmp_path)) == [
        "late: turn 1: call 1: expected balance(customerId=2), found no call",
        "late: turn 2: call 1: expected no call, found balance(customerId=2)",
        "short: expected 2 turns, found 1",
    ]
    assert run(case + 'eval-id = "good"', folder=tmp_path).status == "pass"


@pytest.mark.parametrize(("ignore", "status"), [("true", "pass"), ("false", "fail")])
def test_a_model_is_taken_through_the_turns_of_an_evalset(tmp_path, model_server, ignore, status):
    write(tmp_path, wanted=evalset(one=[{}, USES]))
    model_server.script("Which?", Answer(calls=[("balance", {"customerId": 3})]), "Done.")
    case = f'evalset = "wanted.json"\nresults = []\nignore-arguments = {ignore}'
    assert run(case, folder=tmp_path, model=connect(model_server.endpoint())).status == status
    assert model_server.requests[1].body["messages"][2]["content"] == "Which?"


def test_a_recording_without_results_cannot_clear_the_effects(tmp_path):
    write(tmp_path, run=evalset(one=[{"tool_uses": [CALL]}]))
    assert run('trace = "run.json"\neffects.never-returned = ["99.10"]', folder=tmp_path).status == "error"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("{", "not valid JSON"),
        ([], "has no turn"),
        (evalset(), "holds no conversation"),
        (evalset(one=[{"tool_use": [CALL]}]), "did you mean 'tool_uses'"),
        ({"eval_cases": [{"eval_id": "one", "conversation_scenario": {}}]}, "a scenario cannot be scored"),
        ([{"role": "assistant", "content": [{"type": "tool_use"}]}], "Anthropic's format"),
    ],
)
def test_a_file_that_would_read_as_no_call_is_refused(tmp_path, data, message):
    write(tmp_path, run=data)
    with pytest.raises(UsageError, match=f"run.json: .*{message}"):
        run('trace = "run.json"\nforbidden = ["block"]', folder=tmp_path)
