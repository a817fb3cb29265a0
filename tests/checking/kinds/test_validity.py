import asyncio

import pytest
from fastmcp import FastMCP
from pydantic import Field

from conformance.model.protocol import tool_shape, usable_tool_shape
from tests.checking.kinds.listings import fastmcp, faults, java_sdk, low_level, observed, taking

RULE = "schema-valid"
TEXT = {"type": "string"}
A = "inputSchema.properties.a"
DRAFT_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}
both_languages = pytest.mark.parametrize("build", [low_level, java_sdk])


@both_languages
@pytest.mark.parametrize(
    ("schema", "case", "path"),
    [
        ({}, "input-type", "inputSchema"),
        ({"properties": {"a": TEXT}}, "input-type", "inputSchema"),
        ({"a": TEXT}, "input-type", "inputSchema"),
        ({"type": "dict"}, "input-type", "inputSchema"),
        (taking(a={"type": "int"}), "keyword", f"{A}.type"),
        (taking(a="string"), "keyword", A),
        (taking(a=TEXT | {"required": True}), "keyword", f"{A}.required"),
        (taking(a={"type": "array", "items": [TEXT]}), "keyword", f"{A}.items"),
        (taking(a={"type": "int"}) | DRAFT_7, "keyword", f"{A}.type"),
        (taking(a=TEXT) | {"required": "a"}, "keyword", "inputSchema.required"),
        ({"type": "object", "properties": ["a"]}, "keyword", "inputSchema.properties"),
        (taking(a={"$ref": "#/$defs/Book"}), "reference", f"{A}.$ref"),
        (taking(a=TEXT | {"x-mcp-header": "My Region"}), "header", f"{A}.x-mcp-header"),
        (taking(a={"type": "number", "x-mcp-header": "N"}), "header", f"{A}.x-mcp-header"),
        (taking(a={"items": {"x-mcp-header": "N"}}), "header", f"{A}.items.x-mcp-header"),
        (taking(b={"x-mcp-header": "n"}, a={"x-mcp-header": "N"}), "header", f"{A}.x-mcp-header"),
    ],
)
def test_faulty_input_schemas(build, schema, case, path):
    assert faults(RULE, build(schema)) == [(case, path)]


@both_languages
@pytest.mark.parametrize(
    "schema",
    [
        {"type": "object"},
        taking(type=TEXT, required=TEXT, a=True),
        taking(a={"default": {"type": "int", "$ref": "#/nowhere"}, "pattern": "(?P<x>a)\\Z"}),
        taking(a={"items": [TEXT]}) | DRAFT_7,
        taking(a={"type": "int"}) | {"$schema": "https://example.com/our-dialect"},
        taking(a={"$ref": "#/$defs/a~1b%20c"}) | {"$defs": {"a/b c": TEXT}},
        taking(a=taking(b=TEXT | {"x-mcp-header": "Region"})),
    ],
)
def test_valid_input_schemas(build, schema):
    assert [each.status for each in observed(RULE, build(schema))] == ["pass"]


@pytest.mark.parametrize(
    "schema",
    [
        "ask()",
        "{'type': ask(), 'properties': ask(), 'required': ['a', ask(), ask()]}",
        "{**ask(), 'properties': {}}",
        "{'type': 'object', 'properties': {'01': {'type': ['string', ask()]}, 'b': ask()}}",
        "{'type': 'object', 'properties': {'a': {'$ref': '#/$defs/A'}}, '$defs': ask()}",
        "{'type': 'object', 'properties': {'a': {'maximum': 1e999, 'title': '\\ud800'}}, 'required': None}",
    ],
)
def test_what_is_not_known_is_not_accused(schema):
    assert faults(RULE, low_level(schema)) == []


def test_a_fault_beside_an_unknown_part_is_found():
    server = low_level("{'type': 'object', 'properties': {'a': {'type': 'str', 'enum': ask()}}}")
    assert faults(RULE, server) == [("keyword", f"{A}.type")]


def test_output_schemas():
    server = low_level(taking(), "output_schema={'properties': {'n': {'type': 'float'}}}")
    assert faults(RULE, server) == [
        ("output-type", "outputSchema"),
        ("keyword", "outputSchema.properties.n.type"),
    ]


@pytest.mark.parametrize(
    ("uri", "is_valid"),
    [
        *((uri, False) for uri in ("books", "all books", "my_shelf://{n}", "my books/{n}", "a://my shelf")),
        *((uri, True) for uri in ("a+b.c-d://x", "urn:isbn:{n}", "file:///a b", "a://été", "{n}://x")),
    ],
)
def test_uris(uri, is_valid):
    server = fastmcp(f"@mcp.resource({uri!r})\ndef a({'n' * ('{' in uri)}): ...")
    assert [case for case, _ in faults(RULE, server)] == ([] if is_valid else ["uri"])


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ("@mcp.resource('a://x')", "@mcp.resource('a://x')", 2),
        ("@mcp.prompt(name='x')", "@mcp.prompt(name='x')", 2),
        ("@mcp.prompt(name='x')", "@mcp.tool(name='x')", 0),
        ("@mcp.prompt(name='x', version='1')", "@mcp.prompt(name='x', version='2')", 0),
    ],
)
def test_duplicates(first, second, count):
    server = fastmcp(f"{first}\ndef a(): ...\n{second}\ndef b(): ...")
    assert [case for case, _ in faults(RULE, server)] == ["duplicate"] * count


def test_a_template_with_no_scheme_is_reported_on_request():
    server = fastmcp("@mcp.resource('/books/{n}')\ndef a(n): ...")
    assert faults(RULE, server) == []
    assert faults(RULE, server, allow=()) == [("relative-template", "uriTemplate")]


def test_alternatives_are_not_duplicates():
    prompt = "    @mcp.prompt\n    def a(): ...\n"
    assert faults(RULE, fastmcp(f"if ask():\n{prompt}else:\n{prompt}")) == []


def test_meta_keys_and_icons_are_reported_on_request():
    more = "_meta={'my key': 1, 'openai/toolInvocation/invoking': 2}, icons=[types.Icon(src='file:///a.png')]"
    server = low_level(taking(), more)
    assert faults(RULE, server) == []
    assert faults(RULE, server, allow=()) == [("meta-key", "_meta"), ("icon", "icons")]


@both_languages
@pytest.mark.parametrize("schema", [{}, {"type": "object"}, {"properties": {"a": TEXT}, "required": ["b"]}])
def test_the_listing_is_not_mended_but_a_model_gets_a_usable_schema(build, schema):
    (tool,) = build(schema).tools
    assert tool_shape(tool)["inputSchema"] == schema
    assert [each.name for each in tool.arguments] == list(schema.get("properties", ()))
    usable = usable_tool_shape(tool)["inputSchema"]
    assert usable["type"] == "object"
    assert usable["properties"] == ({"a": TEXT, "b": {}} if "required" in schema else {})


def test_a_partly_known_schema_is_not_mended_either():
    (tool,) = low_level("{'properties': {'a': ask()}, 'required': ['b']}").tools
    assert tool_shape(tool)["inputSchema"] == {"properties": {"a": {}}, "required": ["b"]}


@pytest.mark.parametrize("keywords", ["required=True", "type='text'", "example='a', strict=True"])
def test_pydantic_copies_the_keywords_that_it_does_not_know(keywords):
    source = f"@mcp.tool\ndef find(a: str = Field(description='Title', {keywords})): ..."
    names = {"mcp": FastMCP("shelf"), "Field": Field}
    with pytest.warns(DeprecationWarning, match="extra keyword"):
        exec(source, names)
    (real,) = asyncio.run(names["mcp"].list_tools())
    server = fastmcp(source)
    assert tool_shape(server.tools[0])["inputSchema"]["properties"] == real.parameters["properties"]
    assert bool(faults(RULE, server)) == ("example" not in keywords)
