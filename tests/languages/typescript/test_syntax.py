import pytest

from conformance.languages import open_tree
from conformance.languages.typescript.language import TYPESCRIPT
from conformance.languages.typescript.syntax.parsing import parse, text_of
from conformance.source.tree import Tree

VALID_TYPESCRIPT = [
    'export type * from "./a";',
    'export type * as all from "./a";',
    "interface A<in out T, in U, out V> { a: T }",
    'let a: import("x").Y[];',
    'let a: import("x").Y<string>;',
    'let a: import("x", { with: { "resolution-mode": "import" } }).Y;',
    'const a = await load<typeof import("x")>("x");',
    'import defer * as a from "a";',
    'export { a } from "./a.json" with { type: "json" };',
    'export * from "./a.json" with { type: "json" };',
    'import a from "./a.json" assert { type: "json" };',
    "interface A { abstract?: string }",
    "interface A {\n  a: string\n  abstract: string\n}",
    "interface A {\n  <T>(a: T): T\n  <T>(a: T, b: T): T\n}",
    'declare module "a" {\n  global {\n    var a: 1;\n  }\n}',
    "export default function (): string;",
    "class A { static accessor a = 1; accessor; declare; override = 2 }",
    "abstract class A extends B { abstract override readonly a: 1; abstract accessor b: 1 }",
    "class A extends B { static override async *a() {} declare static b: 1; public declare readonly c: 1 }",
    "for (using a of b) {}\nfor await (await using c of d) {}",
    "using a: Disposable = b();",
    "const using = 1, satisfies = 2; using.a; f(using, satisfies);",
    "export default abstract class {}",
    "type A = new <T>(a: T) => T; type B = abstract new () => void;",
    "type A<T> = T extends [infer U extends string, ...infer R] ? U : never;",
    "type A = { get a(): 1; set a(b: 1); new (): A; readonly [k: string]: 1 };",
    "type A = [a?: string, ...rest: number[]]; type B = [any: 1, string?: 2];",
    "type A = `a${string}` | -1 | 1n | typeof this.a | unique symbol;",
    "type A = keyof readonly string[]; type B = readonly (readonly [1, 2])[];",
    "function f(a: unknown): asserts a is string {}\nfunction g(is: unknown): is is string {}",
    "const a = b<string>; const c = new Map<string, 1>; d?.<1>(); e<1>`a`;",
    "const a = <const T,>(b: T) => b, c = <string>d;",
    "a! = 1; (a as any) = 2; a!++; [a!] = b; for (a! of b);",
    "class A { @a() @b.c d?(): void; @(e[0]) f; static { a; } #g; h = #g in this }",
    "export @a class B {}",
    'import type A = require("a"); export import B = C.D; export = B;',
    'import { type as as as, "a-b" as c, type default as d } from "a";',
    'import type from "a"; import type, { b } from "a";',
    "enum A { 'a-b' = 1, b = a << 1 } declare const enum B {}",
    "namespace A.B { export const a = /[/]\\p{L}[[a]--b]/v; }",
    "try {} catch (error: unknown) {}",
    "const a = b ? (c): d => e : f;",
    "const a = b\n  ? async (c: 1): Promise<void> => {}\n  : undefined;",
    "const a = b satisfies C as D, e = 1_000n ** 2n;",
    "let a: typeof b<string>, c: A.B<1>['c'], d!: 1;",
    "const a = 'a\0b', c = `\\u{1F600} \\`\\`\\`js`;",
    "const a = String.raw`C:\\users\\x`;",
    "/*\n```ts\nexample\n```\n*/\nconst a = '```', b = /```/, c = `${'```'}`;",
    "const a = `\n<<<<<<< HEAD\n`;",
    "#!/usr/bin/env node\nlabel: for (;;) { continue label }",
    "type A = {\n  [K in keyof B as `a${K}`]-?: B[K]\n}\ntype C = A extends\n  | 1\n  | 2 ? 1 : 2",
    "class A {\n  a = 1\n  get\n  b() {}\n  async\n  in: 1\n}",
    "interface A {\n  a: 1\n  in: 'query'\n  instanceof?: 2\n}",
    "function f(this: A, readonly: boolean, override?: 1, async = 1, type?: 1, namespace?: 1) {}",
    "type A = (readonly: boolean, any: 1, string: 2, ...[a, b]: C) => void;",
]
VALID_JAVASCRIPT = [
    "export { _null as null, _void as void };",
    'import { a as b, in as c, if as d, do as e } from "a";',
    'export { a, function, enum, b } from "a";',
    'export * as default from "a"; export * as class from "a";',
    'export { a } from "./a.json" with { type: "json" };',
    'import a from "./a.json" assert { type: "json" };',
    'const a = <a href="?a=1&b=2">this & that <></>{...b}</a>;',
    "// @flow\nfunction f(a: ?string, b: {| +c: number |}): %checks { return (a: any); }",
    "/* @flow */\nimport typeof A from 'a';\nopaque type B = string;",
    "a.class = { new: 1, delete() {} }; var let_, of, async, get; await a; return;",
    "class A { static async *#a() {} static = 1; 'b'; accessor c = 1; await() {} }",
    "const { default: a, class: b } = c; for (const d in e, f);",
]


def source(text, name="a.ts"):
    return Tree.of({name: text}).files[name]


@pytest.mark.parametrize(
    ("name", "text"), [*(("a.ts", it) for it in VALID_TYPESCRIPT), *(("a.js", it) for it in VALID_JAVASCRIPT)]
)
def test_valid_code_has_no_problem(name, text):
    assert parse(source(text, name)).problem is None


def test_one_gap_does_not_hide_the_next():
    assert parse(source("\n".join(it for it in VALID_TYPESCRIPT if not it.startswith("#!")))).problem is None


def test_a_string_on_disk_may_hold_a_nul(tmp_path):
    (tmp_path / "a.js").write_text("const separator = '\0';")
    assert parse(open_tree(tmp_path / "a.js").files["a.js"]).problem is None


def test_a_repaired_tree_gives_the_text_that_was_written():
    text = "export { _null as null };"
    root = parse(source(text, "a.js")).root
    assert (root.has_error, text_of(root)) == (False, text)


@pytest.mark.parametrize(
    ("name", "text", "kind", "line"),
    [
        ("a.ts", "```ts\nconst a = 1;\n```\n", "fence", 1),
        ("a.js", "const a = 1;\n```\n", "fence", 2),
        ("a.ts", "a();\n<<<<<<< HEAD\nb();\n=======\nc();\n>>>>>>> other\n", "merge-markers", 2),
        ("a.ts", "a();\nserver.tool('a', async () => {\n  const b = 1;\n", "truncated", 2),
        ("a.ts", "a();\nconst b = 'cut", "truncated", 2),
        ("a.ts", "function f() {\n  if (a) {\n    b();\n}\n", "syntax", 1),
        ("a.ts", "const a = {\n  b: 1\n  c: 2,\n};\nd();\n", "syntax", 3),
        ("a.ts", "a();\n}\nb();\n", "syntax", 2),
        ("a.js", "a();\nfunction f(a: string) {}\nb();\n", "syntax", 2),
        ("a.js", "// @flow\nfunction f(a: string) {\n  b(", "truncated", 3),
    ],
)
def test_a_mistake_is_named(name, text, kind, line):
    problem = parse(source(text, name)).problem
    assert (problem.kind, problem.location.line) == (kind, line)


def test_comments_are_told_from_text():
    file = source("const é = '// a', b = /\\/*/, c = `/* ${d /* e */} */`; // f // g\n")
    assert [file.excerpt(it) for it in TYPESCRIPT.comments(file)] == ["/* e */", "// f // g"]


def test_tokens_leave_out_layout_and_tell_the_names_that_the_author_chose():
    one = list(TYPESCRIPT.tokens(source("import a from 'a';\nconst b = (c: T) => a.d(c, 'x'); // e")))
    assert one == list(TYPESCRIPT.tokens(source('const b = (c: T) =>\n  a.d(c, "x",)')))
    assert [it.text for it in one if it.declares] == ["b", "c"]


def test_a_fenced_reply_is_not_taken_for_code():
    assert [TYPESCRIPT.parses(it) for it in ("let a: 1;", "```js\na\n```", "```a b```")] == [
        True,
        False,
        False,
    ]
