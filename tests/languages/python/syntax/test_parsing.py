import ast

import pytest

from conformance.languages.python.syntax.parsing import parse
from conformance.source.tree import Tree
from tests.languages.python.support import server_of


def parsed(text):
    return parse(Tree.of({"a.py": text}).files["a.py"])


@pytest.mark.parametrize(
    "text",
    [
        "def f[T](x: T) -> T: ...",
        "class Box[\n    T: int = int,\n    *Ts,\n]: ...",
        "type Pair[T] = tuple[T, T]",
        'x = f"é{row["name"]}" "tail"',
        'x = f"{"\\n".join([\n    "a",\n])}"',
        'x = t"hello {name!r}"',
        "try: ...\nexcept KeyError, ValueError: ...",
        "async def f[T](): return f'{await g('x')}'",
    ],
)
def test_newer_syntax_keeps_later_positions(text):
    result = parsed(f"{text}\nmarker = 1\n")
    assert result.problem is None
    last = result.module.body[-1]
    assert (ast.unparse(last), last.lineno) == ("marker = 1", text.count("\n") + 2)


def test_values_in_newer_strings_are_still_followed():
    source = 'D = {"k": "é"}\ntype N = Annotated[str, "A name"]\n'
    source += '@mcp.tool(name=f"a{{_{D["k"]}\\n")\ndef f[T](n: N): ...'
    (tool,) = server_of(source).tools
    assert (tool.name, tool.arguments[0].description) == ("a{_é\n", "A name")


@pytest.mark.parametrize(
    ("text", "kind", "line"),
    [
        ("```python\nx = 1\n```\n", "fence", 1),
        ("x = 1\n<<<<<<< HEAD\ny = 2\n=======\ny = 3\n>>>>>>> main\n", "merge-markers", 2),
        ("def f():\n    return g(1,\n", "truncated", 2),
        ('def f():\n    """Cut off', "truncated", 2),
        ("def f():\n    await g()\n", "syntax", 2),
        ('"""\n```\n"""\nx = = 1\n', "syntax", 4),
        ("def f[T](): ...\nreturn 1\n", "syntax", 2),
    ],
)
def test_invalid_file_names_its_cause(text, kind, line):
    problem = parsed(text).problem
    assert (problem.kind, problem.location.line) == (kind, line)


def test_a_sum_too_deep_to_compile_from_its_tree_is_still_valid():
    assert parsed("x = " + " + ".join("a" * 1500)).compiled
