import ast

import pytest

from conformance.edit.editor import DoesNotFit
from conformance.languages.python.editor import PythonEditor
from conformance.source.tree import Tree


def edit(source, method, target, *arguments):
    file = Tree.of({"server.py": source}).files["server.py"]
    start = source.index(target)
    change = getattr(PythonEditor(file), method)(file.span(start, start + len(target)), *arguments)
    return ast.unparse(ast.parse(file.edited([change]).text))


def normal(source):
    return ast.unparse(ast.parse(source))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("def go():\n\treturn 1", "def go():\n a()\n b()\n return 1"),
        ("def go(): return 1  # é", "def go():\n a()\n b()\n return 1"),
        ("def go(): 'é'; x = 1; return x", "def go():\n 'é'\n a()\n b()\n x = 1\n return x"),
        ("def go():\n  'doc'; return 1", "def go():\n 'doc'\n a()\n b()\n return 1"),
        ("def go():\n  'doc'  # note", "def go():\n 'doc'\n a()\n b()"),
        ("def go():\n  @d\n  def f(): pass", "def go():\n a()\n b()\n @d\n def f(): pass"),
        ("def f():\n  async def go(\n  ): ...", "def f():\n async def go():\n  a()\n  b()\n  ..."),
    ],
)
def test_statements_go_first_but_after_the_docstring(source, expected):
    assert edit(source, "prepend_statement", "go", "a()\nb()\n") == normal(expected)


def test_a_comment_can_go_into_a_one_line_body():
    assert edit("def go(): return 1", "prepend_statement", "go", "# note") == normal("def go(): return 1")


@pytest.mark.parametrize("body", ["'doc'", "'doc'; return 1", "\n  'doc'\n  if x:\n    y()\n  return 1"])
def test_a_new_body_keeps_the_docstring(body):
    assert edit(f"def go(): {body}", "replace_body", "go", "stub()") == normal("def go(): 'doc'; stub()")


def test_a_member_goes_after_the_header_and_before_the_decorators():
    header = "'doc'\nfrom __future__ import annotations\n"
    tool = "@outer\n@mcp.tool(name='here')\ndef go(): ..."
    assert edit(header + tool, "add_member", "'here'", "X = 1") == normal(f"{header}X = 1\n{tool}")


@pytest.mark.parametrize(
    ("source", "declaration", "expected"),
    [
        ("@a\n@tool(\n  x=1)  # note\ndef go(): ...", "@tool(\n  x=1)", "@a\ndef go(): ..."),
        ("if x:\n  mcp.add_tool(go)", "mcp.add_tool(go)", "if x: pass"),
        ("mcp.tool()(go)", "mcp.tool()", "pass"),
        ("x = [Tool(1) # a, b\n , Tool(2)]", "Tool(1)", "x = [Tool(2)]"),
        ("x = [Tool(1), Tool(2)]", "Tool(2)", "x = [Tool(1)]"),
    ],
)
def test_removing_a_declaration_leaves_valid_code(source, declaration, expected):
    assert edit(source, "remove_declaration", declaration) == normal(expected)


def test_other_shapes_offer_no_site():
    with pytest.raises(DoesNotFit):
        edit("def f(x=lambda: 1): ...", "prepend_statement", "lambda: 1", "a()")
    with pytest.raises(DoesNotFit):
        edit("kept = Tool(1)", "remove_declaration", "Tool(1)")
