import pytest

from tests.checking.kinds.listings import fastmcp, faults, java_sdk, low_level, observed, taking

RULE = "schema-portable"
ARRAY = {"type": "array"}


@pytest.mark.parametrize("build", [low_level, java_sdk])
@pytest.mark.parametrize(
    ("schema", "found"),
    [
        (taking(a=ARRAY), [("no-items", "vscode, openai")]),
        (taking(a={"anyOf": [taking(b=ARRAY)]}), [("no-items", "vscode, openai")]),
        ({"type": "object"}, [("no-properties", "openai")]),
        (taking() | {"anyOf": [{}]}, [("root-keyword", "anthropic, vscode")]),
        (taking() | {"not": {}}, [("root-keyword", "vscode")]),
        (taking() | {"required": ["a"]}, [("undeclared", "vscode")]),
        (taking(**{"tags[]": {}, "a" * 65: {}}), [("argument-name", "anthropic")] * 2),
        (taking(a=ARRAY | {"items": {}}, b={"default": ARRAY}, oneOf={"type": "object"}), []),
        (taking(a={"oneOf": [{}], "type": ["string", "null"]}), []),
    ],
)
def test_shapes(build, schema, found):
    seen = [each for each in observed(RULE, build(schema)) if each.status != "pass"]
    assert [(each.case, each.values["clients"]) for each in seen] == found


def test_generated_schemas_and_names():
    server = fastmcp("@mcp.tool(name='2fa')\ndef a(point: tuple[int, int], rest: list, more: tuple): ...")
    assert faults(RULE, server) == [("tool-name", "name"), ("no-items", "inputSchema.properties.point")]


def test_what_is_not_known_is_not_accused():
    items = "{'a': {'type': 'array', 'items': ask()}, 'b': {'type': 'array', **ask()}}"
    assert faults(RULE, low_level(f"{{'type': 'object', 'properties': {items}, 'oneOf': ask()}}")) == []
    assert faults(RULE, low_level("{'type': 'object', 'properties': ask(), 'required': ['a']}")) == []


def test_clients_are_chosen():
    server = low_level(taking(a=ARRAY, b={"type": ["string", "null"]}))
    assert faults(RULE, server, clients=("anthropic",)) == []
    (seen,) = observed(RULE, server, clients=("gemini-openapi",))
    assert seen.values["sources"].startswith("gemini-openapi: firebase.google.com")
    with pytest.raises(ValueError, match="unknown client 'opnai'; did you mean 'openai'"):
        observed(RULE, server, clients=("opnai",))


def test_a_tuple_whose_schema_is_rewritten_is_not_accused():
    for metadata in ("ask()", "Field(json_schema_extra=lambda schema: schema.update(items={}))"):
        assert (
            faults(RULE, fastmcp(f"@mcp.tool\ndef a(b: Annotated[tuple[int, int], {metadata}]): ...")) == []
        )


def test_a_function_that_may_not_be_a_tool_is_not_accused():
    server = fastmcp("def a(b: tuple[int, int]): ...\nif ask():\n    mcp.tool(a, name=ask())")
    assert faults(RULE, server) == []
    assert [each.status for each in observed("tool-annotations", server)] == ["unknown"]
