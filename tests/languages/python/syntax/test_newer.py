import ast
import sys

import pytest

from conformance.languages.python.syntax.lowering import parse_newer_syntax
from conformance.languages.python.syntax.newer import may_be_newer, parse_generics

NEWER_STATEMENTS = [
    "def first[T](items): ...",
    "class Box \\\n [T]: ...",
    "type Pair = tuple",
    "if x: type Pair[T] = tuple[T, T]",
    "try: ...\nexcept A, B: ...",
    "try: ...\nexcept* (A), B: ...",
]
NEWER_STRINGS = ['f"{a["b"]}"', "F'{a[\n1]}'", "rf'''{a # why\n}'''", "f\"{'\\n'.join(a)}\"", "t'{a}'"]
BROKEN = ["```python\nx = f'{a}'\n```", 'x = f"{a[0]} \\" b"\ny = (', "try: ...\nexcept (A, B) as e:"]


@pytest.mark.parametrize("text", NEWER_STATEMENTS)
def test_newer_statements_are_suspected(text):
    assert may_be_newer(text)


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="the interpreter reads most of them")
@pytest.mark.parametrize("text", NEWER_STRINGS)
def test_newer_strings_are_suspected(text):
    assert may_be_newer(f"a = f'{{old}}'\nb = {text}\n")


@pytest.mark.parametrize("text", BROKEN)
def test_plainly_broken_text_is_not(text):
    assert not may_be_newer(text)


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="the interpreter reads type parameters")
@pytest.mark.parametrize(
    "text",
    [
        "class Page[T: Model](Model):\n    async def get[K, V: dict[str, int] | None](self, k: K): ...\n",
        'class Box[T: (int, str)]:\n    """\n    def shown[U](): ...\n    """\n',
    ],
)
def test_plain_type_parameters_are_read_as_libcst_reads_them(text):
    quick, full = parse_generics(text), parse_newer_syntax(text)
    assert ast.dump(quick, include_attributes=True) == ast.dump(full, include_attributes=True)
    assert quick.type_parameters == full.type_parameters


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="the interpreter reads type parameters")
@pytest.mark.parametrize(
    "text",
    ["def f[ ](): ...", "def f[T U](): ...", "def f[*Ts](): ...", "def f[T](): await x", "type A = int"],
)
def test_anything_else_is_left_to_libcst(text):
    assert parse_generics(text) is None
