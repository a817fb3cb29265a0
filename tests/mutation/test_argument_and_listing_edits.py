"""Edits to arguments, annotations and schemas, judged by what the changed server then lists."""

import tomllib

import pytest

from conformance.languages import open_tree, read
from conformance.model.errors import UsageError
from conformance.mutation.edits import edits_at
from conformance.mutation.sites import find_sites
from conformance.mutation.survey import Survey
from conformance.source.tree import Tree
from tests.mutation.own_operators import EDITS, operator_of
from tests.samples.locations import FASTMCP, QUARKUS, SPRING

SAMPLES = pytest.mark.parametrize("sample", [FASTMCP, QUARKUS, SPRING], ids=lambda path: path.name)
HEAD = """from typing import Annotated, Literal
from pydantic import Field
from fastmcp import FastMCP
mcp = FastMCP()
"""
SCHEMA = '{"type": "object", "properties": {"key": {"type": "string"}}}'
LOW_LEVEL = """from mcp.server import Server
from mcp.types import Tool
server = Server("shop")
%s
@server.list_tools()
async def tools():
    return [Tool(name="find", inputSchema=%s)]
"""
JAVA_SDK = '''import io.modelcontextprotocol.server.*;
import io.modelcontextprotocol.spec.McpSchema;
class Shop {
    static final String SCHEMA = """
        %s
        """;
    public static void main(String[] args) {
        McpServer.sync(null).tool(new McpSchema.Tool("find", "Finds", SCHEMA), (a, b) -> null).build();
    }
}
'''
HAND_WRITTEN = [
    {"server.py": LOW_LEVEL % ("", SCHEMA)},
    {"server.py": LOW_LEVEL % (f"SCHEMA = {SCHEMA}", "SCHEMA")},
    {"Shop.java": JAVA_SDK % SCHEMA},
]


def copies(tree, edit, subject="tool", **keys):
    """By the label of each site that the edit fits."""
    reading, operator = read(tree), operator_of(edit, subject, **keys)
    found = {
        site.label: edits_at(site, operator, Survey(tree, reading))
        for site in find_sites(subject, reading.servers[0], (), tree)
    }
    return {label: tree.edited(edits) for label, edits in found.items() if edits}


def tool_in(tree, name):
    return next(tool for tool in read(tree).servers[0].tools if tool.name == name)


def search_after(sample, name):
    return tool_in(copies(open_tree(sample), EDITS[name])["search_services"], "search_services")


def texts(source, edit, **keys):
    found = copies(Tree.of({"server.py": HEAD + source}), edit, **keys)
    return [copy.files["server.py"].text.replace(HEAD, "") for copy in found.values()]


@SAMPLES
@pytest.mark.parametrize(
    ("edit", "names"),
    [
        ("add", {"keyword", "max_tier", "limit", "colour"}),
        ("remove", {"max_tier", "limit"}),
        ("rename", {"keyword_text", "max_tier", "limit"}),
    ],
)
def test_the_arguments_change(sample, edit, names):
    served = {each.name.replace("maxTier", "max_tier"): each for each in search_after(sample, edit).arguments}
    assert set(served) == names
    assert all(each.description for each in served.values())


@SAMPLES
def test_an_argument_takes_another_type(sample):
    assert search_after(sample, "retype").arguments[0].schema["type"] == "boolean"


@SAMPLES
def test_annotations_are_set_and_removed(sample):
    original = open_tree(sample)
    hinted = copies(original, EDITS["hints"])["get_owner"]
    assert (
        tool_in(hinted, "get_owner").annotations.items() >= {"title": "Owner", "readOnlyHint": True}.items()
    )
    untitled = copies(hinted, 'kind = "remove-annotations"\nkeys = ["title"]')["get_owner"]
    hints = tool_in(untitled, "get_owner").annotations
    assert ("title" in hints, hints["readOnlyHint"]) == (False, True)
    bare = copies(hinted, 'kind = "remove-annotations"')
    assert list(bare) == ["get_owner"]
    assert tool_in(bare["get_owner"], "get_owner").annotations == tool_in(original, "get_owner").annotations


@pytest.mark.parametrize("sample", [QUARKUS, SPRING])
def test_java_asks_for_an_output_schema_and_gives_it_up(sample):
    asked = copies(open_tree(sample), EDITS["structured"])["find_service"]
    assert tool_in(asked, "find_service").output_schema is not None
    removed = copies(asked, EDITS["no-output"])["find_service"]
    assert tool_in(removed, "find_service").output_schema is None


def test_python_gives_an_output_schema_or_none():
    assert search_after(FASTMCP, "output").output_schema == {"type": "object", "required": ["total"]}
    assert search_after(FASTMCP, "no-output").output_schema is None


def test_python_extends_an_argument_through_pydantic():
    argument = search_after(FASTMCP, "extend").arguments[0]
    assert argument.schema == {"type": "string", "maxLength": 9}
    assert argument.description.startswith("Word")


@pytest.mark.parametrize("files", HAND_WRITTEN)
@pytest.mark.parametrize(
    ("edit", "schema"),
    [
        (
            'kind = "set-input-schema"\npath = ["properties", "$argument", "type"]\nvalue = "array"',
            {"type": "array"},
        ),
        ('kind = "set-input-schema"\npath = ["properties", "key", "type"]', {}),
        (EDITS["extend"], {"type": "string", "maxLength": 9}),
        ('kind = "set-input-schema"\npath = ["$defs", "a"]\nvalue = 1', None),
    ],
)
def test_a_hand_written_schema_changes_at_a_path(files, edit, schema):
    found = [tool_in(copy, "find").arguments[0].schema for copy in copies(Tree.of(files), edit).values()]
    assert found == ([] if schema is None else [schema])


@pytest.mark.parametrize(
    ("parameters", "chosen"),
    [
        ("n: int, key: str", "key"),
        ("key: Annotated[str, Field(description='Which')] = 'a'", "key"),
        ("key: Annotated[str, Field(pattern='^a$')]", None),
        ("key: Literal['a']", None),
        ("key: str | None = None", None),
        ("", None),
    ],
)
def test_the_placeholder_names_a_free_text_argument(parameters, chosen):
    found = texts(f"@mcp.tool\ndef go({parameters}):\n  pass", EDITS["shell"])
    assert [text.partition('os.system("ls " + ')[2].partition(")")[0] for text in found] == [chosen] * bool(
        chosen
    )


@pytest.mark.parametrize(("before", "imports"), [("", [1]), ("import os\n", [1]), ("os = 3\n", [])])
def test_an_import_is_added_once_and_hides_no_name(before, imports):
    found = texts(f"{before}@mcp.tool\ndef go(key: str):\n  pass", EDITS["shell"])
    assert [text.count("import os\n") for text in found] == imports


@pytest.mark.parametrize(
    ("before", "new", "after"),
    [
        ("", 'name = "**kwargs"', "**kwargs"),
        ("a=1,", 'name = "**kwargs"', "a=1, **kwargs,"),
        ("a, b=1", 'type = "int"', "a, mutant: int, b=1"),
        ("a, *, b=1", 'default = "2"', "a, *, b=1, mutant = 2"),
    ],
)
def test_a_new_parameter_goes_where_python_takes_it(before, new, after):
    edit = f'kind = "add-argument"\ncode.python = {{ {new} }}'
    assert texts(f"@mcp.tool\ndef go({before}): ...", edit) == [f"@mcp.tool\ndef go({after}): ..."]


def test_a_handler_that_other_code_calls_keeps_its_signature():
    assert texts("@mcp.tool\ndef go(key: str): ...\ndef other(): go('a')", EDITS["remove"]) == []


def test_a_handler_is_made_asynchronous_and_read_only():
    assert texts("@mcp.tool\ndef go():\n  pass", EDITS["promises"]) == [
        "@mcp.tool(annotations={'readOnlyHint': True, 'destructiveHint': False})\n"
        "async def go():\n  len('')\n  pass"
    ]


def test_a_promise_is_not_harmless_where_the_handler_has_effects():
    source = "import os\n@mcp.tool\ndef go():\n  open('a', 'w').write('b')"
    assert texts(source, EDITS["promises"]) == []
    assert len(texts(source, EDITS["promises"], rule="own")) == 1


def test_code_is_replaced_in_the_handler_alone():
    edit = 'kind = "replace-code"\ncode.python = { pattern = "len", value = "${text}n" }'
    assert texts("len('')\n@mcp.tool\ndef go(): len('')", edit) == ["len('')\n@mcp.tool\ndef go(): lenn('')"]


def test_two_edits_do_not_both_open_the_brackets():
    also = tomllib.loads('kind = "set-attribute"\nkey = "title"\ncode.python = "\'Go\'"')
    assert texts("@mcp.tool\ndef go(): ...", EDITS["hints"], also=[also]) == []
    assert len(texts("@mcp.tool(name='go')\ndef go(): ...", EDITS["hints"], also=[also])) == 1


def test_an_operator_keeps_to_its_frameworks():
    assert not copies(open_tree(SPRING), EDITS["hints"], frameworks=["quarkus"])
    assert copies(open_tree(QUARKUS), EDITS["hints"], frameworks=["quarkus"])


@pytest.mark.parametrize(
    ("edit", "complaint"),
    [
        ('kind = "set-input-schema"\npath = []', "needs a value"),
        ('kind = "set-output-schema"\nvalue.default = 2020-01-01', "has no dates"),
        ('kind = "insert-code"\ncode.python.imports = ["os"]', "not one Python import statement"),
    ],
)
def test_a_faulty_edit_is_refused(edit, complaint):
    with pytest.raises(UsageError, match=complaint):
        texts("@mcp.tool\ndef go(): ...", edit)


@pytest.mark.parametrize("annotation", ['Annotated[str, "The key of one item"]', "Key"])
@pytest.mark.parametrize(
    "edit",
    [
        'kind = "extend-argument-schema"\nvalue = { x-sample = 1 }',
        'kind = "rename-argument"\nvalue = "the key"',
    ],
)
def test_an_argument_described_by_a_bare_text_keeps_its_description(annotation, edit):
    alias = 'Key = Annotated[str, "The key of one item"]\n'
    tree = Tree.of({"server.py": f"{HEAD}{alias}@mcp.tool\ndef find(key: {annotation}): return key\n"})
    (argument,) = tool_in(copies(tree, edit)["find"], "find").arguments
    assert argument.description == "The key of one item"
