import pytest

from conformance.checking.kinds.base import Scope
from conformance.checking.kinds.queries import JsonPath
from tests.checking.kinds.listings import fastmcp, low_level, observed, taking

DESTRUCTIVE = "$.tools[?@.annotations.destructiveHint == true]"
TITLED = {"required": ["title"]}
IF_NAMED = {"if": {"properties": {"description": {"const": "a"}}}, "else": TITLED}


@pytest.mark.parametrize(
    ("path", "schema", "options", "status"),
    [
        (DESTRUCTIVE, TITLED, "annotations={'destructiveHint': True}", "fail"),
        (DESTRUCTIVE, TITLED, "annotations={'destructiveHint': True}, description=ask()", "fail"),
        (DESTRUCTIVE, TITLED, "annotations={'destructiveHint': True}, title=ask()", "unknown"),
        (DESTRUCTIVE, TITLED, "annotations={'destructiveHint': False}, title=ask()", "pass"),
        (DESTRUCTIVE, TITLED, "annotations={'destructiveHint': ask()}", "unknown"),
        (DESTRUCTIVE, TITLED, "annotations=ask()", "unknown"),
        ("$.tools[?@.annotations.readOnlyHint != true]", TITLED, "annotations=ask()", "unknown"),
        ("$.tools[*]", TITLED, "title='A', description=ask()", "pass"),
        ("$.tools[*]", IF_NAMED, "description=ask()", "unknown"),
        ("$.tools[*]", IF_NAMED, "description='b'", "fail"),
        ("$.tools[*].description", {"const": "a"}, "description=ask()", "unknown"),
        ("$..team", {"const": "a"}, "meta={'owners': [ask()]}", "unknown"),
        ("$..team", {"const": "a"}, "meta={'owners': [{'team': 'b'}, ask()]}", "fail"),
        ("$.tools[*]._meta.teams[0:2]", {"const": "a"}, "meta={'teams': ['a', ask()]}", "unknown"),
        ("$.tools[*]._meta.teams[-1]", {"const": "a"}, "meta={'teams': [ask(), 'a']}", "pass"),
    ],
)
def test_only_the_unknown_parts_that_matter_give_unknown(path, schema, options, status):
    server = fastmcp(f"@mcp.tool({options})\ndef a(): ...")
    assert next(JsonPath(path, schema).observe(Scope(server, "tool"))).status == status


def test_a_finding_points_at_the_argument():
    server = fastmcp("@mcp.tool\ndef a(\nx: int,\ny: str): ...")
    kind = JsonPath("$.tools[*].inputSchema.properties[?@.type == 'string']", {"required": ["maxLength"]})
    fault, other = kind.observe(Scope(server, "argument"))
    assert (fault.subject.label, fault.location.line, other.status) == ("a.y", 9, "pass")
    assert fault.values["path"] == "inputSchema.properties.y"
    assert fault.values["problem"] == '"maxLength" is a required property'


def test_instructions_and_a_tool_that_is_not_known():
    kind = JsonPath("$", {"required": ["instructions"]})
    for options, status in {"": "fail", "instructions='A'": "pass", "instructions=ask()": "unknown"}.items():
        assert [each.status for each in kind.observe(Scope(fastmcp("", options), "server"))] == [status]
    assert [each.status for each in observed("tool-annotations", low_level(taking(), "**ask()"))] == [
        "unknown"
    ]


@pytest.mark.parametrize(
    ("more", "status"),
    [
        ("", "pass"),
        ("mcp.tool(a, name='b')", "fail"),
        ("if ask():\n    mcp.tool(a, name='b')", "unknown"),
        ("mcp.tool(a, name='b')\nif ask():\n    mcp.tool(a, name='c')", "fail"),
    ],
)
def test_a_count_must_hold_with_and_without_conditional_tools(more, status):
    server = fastmcp(f"def a(): ...\nmcp.tool(a)\n{more}")
    assert [each.status for each in observed("tool-count", server, schema={"maxItems": 1})] == [status]


def test_a_tool_of_unknown_name_may_stand_for_many():
    server = fastmcp("for each in ask():\n    mcp.tool(each)")
    assert [each.status for each in observed("tool-count", server)] == ["unknown"]


@pytest.mark.parametrize(
    ("path", "schema", "error"),
    [
        ("tools[", {}, "path is not a JSONPath: "),
        ("$[?size(@) > 1]", {}, "path is not a JSONPath: .*size"),
        ("$", {"required": "a"}, "schema is not a JSON Schema: required: "),
        ("$", {"$ref": "#/$defs/a"}, "schema is not a JSON Schema: "),
        ("$", {"$ref": "other.json"}, "schema is not a JSON Schema: "),
    ],
)
def test_a_bad_path_or_schema(path, schema, error):
    with pytest.raises(ValueError, match=error):
        JsonPath(path, schema)
