import pytest

from conformance.llm import Message, ModelError, Request, connect, json_in

pytestmark = pytest.mark.model


def object_of(name, schema):
    return {"type": "object", "properties": {name: schema}, "required": [name], "additionalProperties": False}


def test_a_tool_call_and_its_result(local_model):
    model = connect(local_model)
    schema = object_of("city", {"type": "string"})
    tools = [{"name": "weather.get", "description": "Get the weather of a city", "inputSchema": schema}]
    turns = [Message("user", "What is the weather in Paris?")]
    reply = model.complete(Request("Use tools.", turns, tools, max_tokens=500))
    [call] = reply.tool_calls
    assert (call.name, list(call.arguments)) == ("weather.get", ["city"])
    turns += [Message("assistant", reply.text, (call,)), Message("tool", "Sunny", tool_call_id=call.id)]
    second = model.complete(Request("Use tools.", turns, tools, max_tokens=500))
    assert second.usage.input_tokens > reply.usage.input_tokens > 0


def test_a_reply_that_follows_a_schema(local_model):
    if local_model.provider == "anthropic":
        pytest.skip("llama.cpp ignores the reply schema of the Messages API")
    schema = object_of("wet", {"type": "boolean"})
    request = Request(
        "Answer in JSON.", [Message("user", "Is water wet?")], json_schema=schema, max_tokens=500
    )
    assert isinstance(json_in(connect(local_model).complete(request).text)["wet"], bool)


def test_a_cut_off_reply(local_model):
    with pytest.raises(ModelError) as caught:
        connect(local_model).complete(Request("", [Message("user", "Tell a long story.")], max_tokens=4))
    assert (caught.value.kind, caught.value.usage.output_tokens) == ("truncated", 4)
