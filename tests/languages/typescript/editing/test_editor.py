"""The editor on shapes of code that the sample does not have."""

import pytest

from conformance.edit.editor import DoesNotFit
from conformance.languages.typescript.editing.editor import TypeScriptEditor
from conformance.languages.typescript.editing.mender import TypeScriptMender
from conformance.model.facts import Dependency
from conformance.model.spans import Edit
from conformance.source.decoding import Decoded
from conformance.source.files import SourceFile


def marked(text, name="server.ts"):
    """The file, and the span between « and »."""
    file = SourceFile(name, name, Decoded(text.replace("«", "").replace("»", "")))
    return file, file.span(text.index("«"), text.index("»") - 1)


def edited(text, change):
    file, span = marked(text)
    edits = change(TypeScriptEditor(file), span)
    return file.edited([edits] if isinstance(edits, Edit) else edits).text


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (
            's.registerTool("é", { description: «"d"», title: "t" }, f)',
            's.registerTool("é", {  title: "t" }, f)',
        ),
        ('s.tool("a", «"d"», {}, f)', 's.tool("a",  {}, f)'),
        ('z.string()\n  .describe(«"d"»).optional()', "z.string().optional()"),
        ('x = {\n  a: 1,\n  description: («"d" + e»),\n}\n', "x = {\n  a: 1,\n}\n"),
    ],
)
def test_a_description_is_removed_however_it_is_given(text, wanted):
    assert edited(text, TypeScriptEditor.remove_attribute) == wanted


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("if (on) «s.tool(a, f)»;\nnext();", "if (on) {}\nnext();"),
        ("tools = [«{ name: a }», b]", "tools = [ b]"),
    ],
)
def test_a_removed_declaration_leaves_its_neighbours_alone(text, wanted):
    assert edited(text, TypeScriptEditor.remove_declaration) == wanted


@pytest.mark.parametrize(
    ("text", "change"),
    [
        ("const kept = «s.tool(a, f)»;", TypeScriptEditor.remove_declaration),
        ("f(«() => {}»)", lambda editor, at: editor.prepend_statement(at, "g(import.meta.url);")),
        ('helper(«"d"»)', TypeScriptEditor.remove_attribute),
        ("«s.registerTool(a, { ...base, title }, f)»", TypeScriptEditor.attributes),
        ("«s.tool(a, { b: z.string() }, f)»", lambda editor, at: editor.set_attribute(at, "title", "t")),
        (
            '«»import { A } from "m";\nexport { A };',
            lambda editor, _: editor.respell_import("m.A", "full"),
        ),
    ],
)
def test_an_edit_that_could_mean_something_else_is_refused(text, change):
    with pytest.raises(DoesNotFit):
        edited(text, change)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("f(«() => ({ a })»)", "f(() => {\n  // first\n  return ({ a });\n})"),
        ("const «f» = () => { g() }", "const f = () => {\n  // first\n g() }"),
        ("class A { «f»() {\n  g()\n} }", "class A { f() {\n  // first\n  g()\n} }"),
    ],
)
def test_a_statement_goes_first_in_any_kind_of_function(text, wanted):
    assert edited(text, lambda editor, at: editor.prepend_statement(at, "// first")) == wanted


def test_a_commonjs_file_gets_a_require_below_its_directive():
    text = edited(
        '#!/bin/node\n"use strict";\n«f»();', lambda it, _: it.add_import('import { a as b } from "m";')
    )
    assert text == '#!/bin/node\n"use strict";\nconst { a: b } = require("m");\nf();'


def test_a_text_block_says_the_same():
    assert TypeScriptEditor(marked("«»")[0]).text_block('"a `b` ${c}"') == r"`a \`b\` \${c}`"


@pytest.mark.parametrize(
    ("given", "names"),
    [("({ a, b: c, n = 1 })", ["a", "c", "n"]), ("it", ["it.a", "it.b", "it.n"]), ("()", [])],
)
def test_a_parameter_holds_text_only_if_its_schema_takes_any(given, names):
    shape = '{ a: z.string().describe("d"), b: z.string().uuid(), n: z.number() }'
    file, handler = marked(f's.tool("t", {shape}, «{given} => 1»)')
    parameters = TypeScriptEditor(file).signature(handler).parameters
    assert [(it.name, it.holds) for it in parameters] == list(
        zip(names, ["text", "other", "number"], strict=False)
    )


def test_a_renamed_argument_keeps_its_variable_and_its_default():
    text = edited(
        "s.tool(t, { a: z.x() }, «({ a = 1 }) => a»)", lambda it, at: it.signature(at).rename("a", "é")
    )
    assert text == 's.tool(t, { "é": z.x() }, ({ "é": a = 1 }) => a)'


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("s.tool(t, { /** Exact\n * title @see x */ title: z.string() }, «() => 1»)", "Exact title"),
        (
            "/** @param {string} args.title - Exact title\n * @returns x */\ns.tool(t, «() => 1»)",
            "Exact title",
        ),
        ("/** @param [title=a] Exact title */\nexport function «f»() {}", "Exact title"),
        ("/** @param titles All of them */\nfunction «f»() {}", ""),
        ("/** @param title Of another */\nfunction g() { s.tool(t, «() => 1») }", ""),
        ("s.tool(t, { // Exact title\n title: z.string() }, «() => 1»)", ""),
    ],
)
def test_what_jsdoc_says_of_an_argument(text, said):
    file, handler = marked(text)
    assert TypeScriptMender(file).documented(handler, "title") == said


def test_a_surrogate_pair_is_one_character():
    file, span = marked(r"«a\udb40\udc6f\u{200b}\\»")
    assert [it for it, _ in TypeScriptMender(file).characters(span)] == ["a", "\U000e006f", "\u200b", "\\"]


def test_a_console_of_the_project_is_left_alone():
    file, call = marked("const console = mine();\n«console.log(1)»;")
    with pytest.raises(DoesNotFit):
        TypeScriptMender(file).to_standard_error(call)


def bounded(declared):
    file, entry = marked(f'{{ «"sdk": "{declared}"» }}', "package.json")
    return TypeScriptMender(file).keep_below(Dependency(name="sdk", location=entry), "2.0.0-rc.1").text


def test_a_range_gains_an_upper_bound():
    assert [bounded(it) for it in (">=1.9", ">=1.9 <3", "*", "latest")] == [
        ">=1.9 <2",
        ">=1.9 <2",
        "<2",
        "<2",
    ]
    with pytest.raises(DoesNotFit):
        bounded("^1 || ^2")
