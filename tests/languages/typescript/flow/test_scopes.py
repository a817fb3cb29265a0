import random

from conformance.languages.typescript.flow.scopes import part, scopes_of
from conformance.languages.typescript.syntax.parsing import text_of
from conformance.source.tree import Tree


def scopes_in(text):
    return scopes_of(Tree.of({"a.ts": text}).files["a.ts"])


def with_holders(node, holders=()):
    yield node, list(holders)
    for child in node.children:
        yield from with_holders(child, (node, *holders))


def test_what_holds_a_node_does_not_depend_on_what_was_asked_before():
    scopes = scopes_in("a\nconst f = (b) => { c; return [b, () => d(b)] }\nclass E { g() { for (;;) h } }")
    cases = list(with_holders(scopes.root)) * 5
    random.Random(0).shuffle(cases)
    for node, holders in cases:
        assert scopes.around(node) == holders


def test_a_name_is_not_looked_up_in_the_scope_of_the_one_before():
    scopes = scopes_in("const a = 1; function f(a) { use(a) } use(a); { let a; use(a) } use(a, b)")
    kinds = [scopes.binding(it).kind for it in scopes.written(rb"use\((a)")]
    assert kinds == ["parameter", "const", "let", "const"]
    assert scopes.binding(*scopes.written(rb"b\)")) is None


def test_a_function_returns_from_any_depth_but_not_from_another_function():
    scopes = scopes_in("""function f() {
        const inner = () => { return 1 }; log("return 2");
        try { switch (a) { case 0: if (b) return 3 } } finally { return 4 }
    }""")
    assert sorted(map(text_of, scopes.returned_in(part(scopes.root.child(0), "body")))) == ["3", "4"]
