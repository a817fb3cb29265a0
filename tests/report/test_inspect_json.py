from conformance.model.facts import Reading, Unknown
from conformance.report.inspect.json import inspect_document
from conformance.report.inspect.mcp import gaps, mcp_document
from conformance.report.inspect.text import listing_lines
from tests.checking.support import server, tool

TOOLS = (
    tool(Unknown("pick()"), description=None, arguments=Unknown(), presence="conditional"),
    tool("admin", presence="off", assumed=("description",)),
)
READING = Reading((server(tools=TOOLS),))


def test_unknown_absent_and_unserved_are_told_apart():
    (listing,) = inspect_document(READING)["servers"]
    (listed,), (hidden,) = listing["tools"], listing["not_served"]["tools"]
    assert (listed["name"], listed["description"], listed["conditional"]) == (None, None, True)
    assert listed["unknown"] == ["name", "arguments"]
    assert (hidden["name"], hidden["reason"], hidden["assumed"]) == ("admin", "off", ["description"])
    assert listing["resource_templates"][0]["uri_template"] == "service://{name}"


def test_the_text_says_the_same():
    text = "\n".join(line.plain for line in listing_lines(READING))
    assert "tools (1)\n  (name unknown: pick()) (conditional)" in text
    assert "not served (1)\n  admin (switched off by default, description assumed)" in text


def test_every_format_names_the_unknown_parts_of_a_field():
    partly = tool(
        "find",
        annotations={"title": "Find", "readOnlyHint": Unknown()},
        output_schema={"default": None, "enum": [1, Unknown()]},
        schema_extras={"$defs": Unknown()},
        icons=Unknown("icons()"),
        meta={"team": "a", "mcp-conformance/assumed": 3},
    )
    reading = Reading((server(tools=(partly,), instructions=Unknown("load()")),))

    document = mcp_document(reading.servers[0])
    (served,) = document["tools"]
    assert (served["annotations"], served["outputSchema"]) == (
        {"title": "Find"},
        {"default": None, "enum": [1]},
    )
    unknown = ["inputSchema.$defs", "outputSchema.enum.1", "annotations.readOnlyHint", "icons"]
    assert served["_meta"] == {"team": "a", "mcp-conformance/unknown": unknown}
    assert next(gaps(document)) == "unknown, so left out: instructions"

    (listing,) = inspect_document(reading)["servers"]
    assert (listing["instructions"], listing["unknown"]) == (None, ["instructions"])
    assert listing["tools"][0]["unknown"] == ["annotations.readOnlyHint", "output_schema.enum.1", "icons"]

    text = "\n".join(line.plain for line in listing_lines(reading))
    assert '    annotations: {"title": "Find"} (readOnlyHint unknown)\n' in text
    assert "(instructions unknown: load())" in text
    assert "(icons unknown: icons())" in text
