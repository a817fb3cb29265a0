import pytest

from conformance.edit.editor import DoesNotFit
from conformance.languages.java.editor import JavaEditor
from conformance.source.tree import Tree


def edit(source, method, target, *arguments):
    file = Tree.of({"A.java": source}).files["A.java"]
    start = source.index(target)
    change = getattr(JavaEditor(file), method)(file.span(start, start + len(target)), *arguments)
    changed = file.edited([change])
    assert JavaEditor(changed).is_valid()
    return " ".join(changed.text.split())


def test_a_comment_does_not_swallow_a_one_line_body():
    source = "class É { int go() { return 1; } }"
    assert edit(source, "prepend_statement", "go", "// note") == "class É { int go() { // note return 1; } }"


@pytest.mark.parametrize("opening", ["class A {", "enum A { ONE;", "class A { record B() {} int x;"])
def test_a_member_goes_beside_its_user(opening):
    changed = edit(opening + ' @Tool(name = "n") int go() {} }', "add_member", '"n"', "int y;")
    assert changed == opening + ' int y; @Tool(name = "n") int go() {} }'


def test_a_body_is_replaced_whole():
    source = 'class A { String go() { if (x) { return "}"; } return ""; } }'
    assert edit(source, "replace_body", "go", "throw e;") == "class A { String go() { throw e; } }"


def test_a_lambda_with_a_block_is_a_handler():
    changed = edit("class A { void f() { on(a -> { b(); }); } }", "replace_body", "a -> { b(); }", "throw e;")
    assert changed == "class A { void f() { on(a -> { throw e; }); } }"


def test_a_registering_statement_is_removed_without_stealing_the_next():
    source = "class A { void f() { if (x) tools.newTool(n).register(); g(); } }"
    assert edit(source, "remove_declaration", "tools.newTool(n)") == "class A { void f() { if (x) {} g(); } }"


@pytest.mark.parametrize(
    ("source", "handler"),
    [
        ("interface A { int go(); }", "go"),
        ("class A { void f() { on(a -> b); } }", "a -> b"),
        ("class A { void f() { on(this::go); } }", "this::go"),
        ("class A { int go() { return 1; }", "go"),
    ],
)
def test_other_shapes_offer_no_site(source, handler):
    with pytest.raises(DoesNotFit):
        edit(source, "prepend_statement", handler, "a();")


@pytest.mark.parametrize(
    ("record", "left"),
    [
        ('Tool.builder().name("n").description("d").build()', 'Tool.builder().name("n").build()'),
        ('new Tool("n", "d", schema)', 'new Tool("n", null, schema)'),
    ],
)
def test_a_record_of_the_sdk_loses_its_description(record, left):
    assert (
        edit(f"class A {{ Tool t = {record}; }}", "remove_attribute", '"d"')
        == f"class A {{ Tool t = {left}; }}"
    )
