"""What the comparison with the real SDKs cannot show: places, and what is not known."""

import pytest

from conformance.model.facts import Unknown
from tests.languages.python.support import UNKNOWN, plain, server_of


def tool(options):
    return server_of(f"from mcp.types import ToolAnnotations\nimport lib\nmcp.tool(one, {options})").tools[0]


@pytest.mark.parametrize(
    "annotations",
    [
        "{'readOnlyHint': os.environ['RO'] == '1', 'title': 'T'}",
        "ToolAnnotations(read_only_hint=lib.flag(), title='T')",
        "ToolAnnotations(title='T', **lib.hints())",
        "{**lib.hints(), 'title': 'T'}",
    ],
)
def test_an_unknown_hint_is_kept_beside_the_known(annotations):
    found = tool(f"annotations={annotations}").annotations
    assert (found["title"], plain(found["readOnlyHint"])) == ("T", UNKNOWN)


@pytest.mark.parametrize("field", ["annotations", "icons", "meta", "output_schema"])
def test_a_field_from_a_library_is_unknown(field):
    assert isinstance(getattr(tool(f"{field}=lib.make()"), field), Unknown)


@pytest.mark.parametrize("annotations", ["{'readOnlyHint': True}", "ToolAnnotations(read_only_hint=True)"])
def test_a_hint_has_its_place(annotations):
    places = tool(f"annotations={annotations}").places
    hint = places["annotations.readOnlyHint"]
    assert places["annotations"].contains(hint)
    assert hint.end_column - hint.column == len("True")


def test_a_result_of_a_library_type_has_an_unknown_schema():
    server = server_of("import lib\n@mcp.tool\ndef get() -> lib.Row: ...")
    assert isinstance(server.tools[0].output_schema, Unknown)


def test_initialization_options_replace_the_instructions_of_a_low_level_server():
    head = "from mcp.server import InitializationOptions, Server\napp = Server('a', instructions='Old.')\n"
    assert server_of("", head).instructions == "Old."
    assert server_of("app.run(1, 2, InitializationOptions(instructions='New.'))", head).instructions == "New."
