import json

import pytest

from conformance.llm import ModelError, json_in

VALUE = {"quote": "```java\nint a;\n```"}


@pytest.mark.parametrize(
    "wrapping",
    [
        " %s\n",
        "```json\n%s\n```",
        "```JSON\r\n%s\r\n```\r\n",
        "```%s```",
        "Here:\n```java\nint a;\n```\nSo:\n````\n%s\n````\nDone.",
    ],
)
def test_bare_or_fenced(wrapping):
    assert json_in(wrapping % json.dumps(VALUE)) == VALUE


@pytest.mark.parametrize(
    "text",
    [
        "",
        'I would say {"mark": 7}.',
        '```json\n{"mark": 7',
        '```json\n{"mark": 7}\n```\n```json\n{"mark": 2}\n```',
        '{"mark": NaN}',
        '{"mark": 1e999}',
        pytest.param("[" * 100_000, id="deep"),
    ],
)
def test_anything_else_is_an_error(text):
    with pytest.raises(ModelError) as caught:
        json_in(text)
    assert caught.value.kind == "malformed"
