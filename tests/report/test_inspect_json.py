from conformance.model.facts import Reading, Unknown
from conformance.report.inspect.json import inspect_document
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
