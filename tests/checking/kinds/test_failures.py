"""Caught exceptions that come back as results."""

import pytest

from tests.checking.kinds.programs import java, python, statuses

RULE = "error-as-success"
HELPERS = """
from mcp.types import CallToolResult, TextContent
def told(error):
    return json.dumps({"error": str(error)})
def flagged(error):
    return CallToolResult(content=[], isError=True)
def raised(error):
    raise RuntimeError(error)
def parse(text):
    try:
        return int(text)
    except ValueError:
        return "Error: not a number"
"""


@pytest.mark.parametrize(
    ("handling", "found"),
    [
        ("return f'Error: {error}'", 1),
        ("return str(error)", 1),
        ("return 'Failed to find it'", 1),
        ("return {'success': False, 'message': str(error)}", 1),
        ("text = f'No: {error}'; return [TextContent(type='text', text=text)]", 1),
        ("return CallToolResult(content=[str(error)], isError=False)", 1),
        ("return told(error)", 1),
        ("return flagged(error)", 0),
        ("return raised(error)", 0),
        ("return CallToolResult(content=[str(error)], isError=True)", 0),
        ("return {'isError': True, 'content': str(error)}", 0),
        ("raise RuntimeError(error)", 0),
        ("return []", 0),
        ("return 'unknown'", 0),
        ("return {'valid': False, 'error': str(error)}", 0),
    ],
)
def test_python(handling, found):
    body = f"try:\n    return int(name)\nexcept ValueError as error:\n    {handling}"
    assert statuses(RULE, python(body, HELPERS)) == ["fail"] * found


@pytest.mark.parametrize(("body", "found"), [("return parse(name)", 1), ("return [len(parse(name))]", 0)])
def test_a_helper_counts_when_its_result_is_passed_on(body, found):
    assert statuses(RULE, python(body, HELPERS)) == ["fail"] * found


@pytest.mark.parametrize(
    ("handling", "found"),
    [
        ('return "Error: " + error.getMessage();', 1),
        ('return Map.of("error", error.getMessage());', 1),
        ("return ToolResponse.success(error.toString());", 1),
        ("return told(error);", 1),
        ("return new CallToolResult(error.getMessage(), false);", 1),
        ("return new CallToolResult(error.getMessage(), true);", 0),
        ("return CallToolResult.builder().addTextContent(error.getMessage()).isError(true).build();", 0),
        ("return ToolResponse.error(error.getMessage());", 0),
        ("throw new IllegalStateException(error);", 0),
        ("return List.of();", 0),
    ],
)
def test_java(handling, found):
    body = f"try {{ return Integer.parseInt(name); }} catch (Exception error) {{ {handling} }}"
    files = java(body, 'String told(Exception it) { return "No: " + it; }', result="Object")
    assert statuses(RULE, files) == ["fail"] * found


def test_a_probe_has_done_its_job_when_it_reports_a_failure():
    assert statuses(RULE, python("return parse(name)", HELPERS, options="name='check_health'")) == []


def test_a_function_that_may_not_be_a_tool_is_not_accused():
    above = f"{HELPERS}\nimport plugins\nif plugins.wanted():\n    mcp.add_tool(parse, name=plugins.name())"
    assert statuses(RULE, python(above=above)) == []


ECHOES = f"""{HELPERS}
def same(reply):
    return reply
def replaced(reply):
    reply = CallToolResult(content=[reply], isError=True)
    return reply
"""


@pytest.mark.parametrize(
    ("result", "found"),
    [
        ("same(f'Error: {error}')", 1),
        ("same(told(error))", 1),
        ("json.loads(json.dumps(f'Error: {error}'))", 1),
        ("same(flagged(error))", 0),
        ("replaced(f'Error: {error}')", 0),
    ],
)
def test_a_failure_stays_one_on_its_way_through_a_helper(result, found):
    body = f"try:\n    return int(name)\nexcept ValueError as error:\n    return {result}"
    assert statuses(RULE, python(body, ECHOES)) == ["fail"] * found


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("return same(parse(name))", 1),
        ("number = parse(name)\nreturn json.dumps(number, indent=2)", 1),
        ("return replaced(parse(name))", 0),
        ("number = parse(name)\nif isinstance(number, str):\n    raise ValueError(number)\nreturn number", 0),
    ],
)
def test_a_helpers_result_is_passed_on_when_it_is_serialised_or_handed_back(body, found):
    assert statuses(RULE, python(body, ECHOES)) == ["fail"] * found


@pytest.mark.parametrize(
    ("guard", "found"),
    [
        ("if isinstance(number, str): return flagged(number)", 0),
        ("if isinstance(number, str): return CallToolResult(content=[number], isError=True)", 0),
        ("raise_on_error(number)", 0),
        ("if not number: return 'none'", 1),
        ("print(number)", 1),
    ],
)
def test_a_result_that_is_checked_for_a_failure_is_not_passed_on(guard, found):
    body = f"number = parse(name)\n{guard}\nreturn json.dumps(number)"
    assert statuses(RULE, python(body, HELPERS)) == ["fail"] * found
