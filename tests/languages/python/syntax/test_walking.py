import ast
import inspect

from conformance.languages.python.syntax.walking import children, own_nodes, per_node, walk

MARKS = (ast.expr_context, ast.operator, ast.boolop, ast.unaryop, ast.cmpop)
RARE = """
async def f(a, /, *b, c: int = 1, d, **e):
    global g
    match a:
        case {"k": [1, *rest], **more} | Point(x=0) | None if a < b:
            del a[1:2], b.c
    try:
        async with a as b:
            yield {**e, 1: f"{a!r:>{d}}"}
    except* OSError as error:
        raise KeyError from error
"""


def test_a_walk_meets_what_the_standard_one_does_in_the_same_order():
    module = ast.parse(inspect.getsource(ast) + RARE)
    assert walk(module) == [it for it in ast.walk(module) if not isinstance(it, MARKS)]
    for node in walk(module):
        assert children(node) == [it for it in ast.iter_child_nodes(node) if not isinstance(it, MARKS)]


def test_own_nodes_stop_at_a_scope():
    module = ast.parse("a = lambda: b\ndef f(): c\nclass C: d\nif e: g")
    assert [it.id for it in own_nodes(module.body) if isinstance(it, ast.Name)] == ["a", "e", "g"]


def test_a_result_is_worked_out_once_for_each_node():
    asked = []
    note = per_node(asked.append)
    first, second = ast.parse("a\na").body
    for node in (first, second, first):
        note(node)
    assert asked == [first, second]
