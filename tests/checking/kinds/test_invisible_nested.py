import pytest

from tests.checking.kinds.listings import fastmcp, faults, java_sdk, low_level, observed, taking

RULE = "hidden-text"
HIDING = "new\u200best"
A = "inputSchema.properties.a"


@pytest.mark.parametrize("build", [low_level, java_sdk])
@pytest.mark.parametrize(
    ("schema", "path"),
    [
        (taking(a={"enum": ["old", HIDING]}), f"{A}.enum.1"),
        (taking(a={"default": HIDING}), f"{A}.default"),
        (taking(a={"title": HIDING}), f"{A}.title"),
        (taking(a=taking(b={"description": HIDING})), f"{A}.properties.b.description"),
        (taking(a=taking(**{HIDING: {}})), f"{A}.properties.{HIDING}"),
        (taking() | {"description": HIDING}, "inputSchema.description"),
        (taking(a={"description": HIDING}), None),  # once, as the argument's own description
    ],
)
def test_texts_in_a_schema(build, schema, path):
    assert [found for _, found in faults(RULE, build(schema))] == [path]


def test_the_other_served_texts():
    text = repr(HIDING)
    options = f"annotations={{'title': {text}}}, meta={{'a': [{text}]}}, output_schema={{'title': {text}}}"
    server = fastmcp(f"@mcp.tool({options})\ndef a(): ...", f"instructions={text}")
    paths = [None, "outputSchema.title", "annotations.title", "_meta.a.0"]
    assert [path for _, path in faults(RULE, server)] == paths
    assert faults(RULE, server, nested=False) == []


def test_values_may_be_separators_and_escape_sequences():
    schema = taking(a={"default": "\x1b[0m", "enum": ["\ufeff"], "pattern": "^[^\x00\u200b]+$"})
    assert faults(RULE, low_level(schema)) == []


def test_the_nested_places_add_no_unknown_and_no_subject():
    server = fastmcp("@mcp.tool(meta=ask())\ndef a(): ...", "instructions=ask()")
    assert observed(RULE, server) == observed(RULE, server, nested=False)
