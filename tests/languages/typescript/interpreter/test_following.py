import pytest

from tests.languages.typescript.interpreter.following import UNKNOWN, followed, shown


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("enum E { A, B = A + 2, C, D = 'd' } show([E.C, E[2], E.D])", [3, "B", "d"]),
        ("namespace N.M { export let a = 1; export function f() { a++ } } N.M.f(); show(N.M.a)", 2),
        ("class A { b = this.a; constructor(private a = 1, c?: 2) {} } show(new A())", {"a": 1, "b": 1}),
        ("abstract class A { abstract n: string; f() { return this.n } } class B extends A { n = 'b' }"
         "show(new B().f())", "b"),
        ("const o = { f(this: X, a: 1) { return a } } as const; show(<T>(o as X)!.f<1>(2) satisfies 2)", 2),
        ("import { S } from 'lib'; class A extends S { n = 1; constructor() { super(2) } }"
         "show([new A().n, new A().other])", [1, UNKNOWN]),
    ],
)  # fmt: skip
def test_the_forms_of_typescript(source, expected):
    assert shown(source) == [expected]


def test_imports_are_live_through_cycles_and_re_exports():
    files = {
        "index.ts": "export * from './count.js'; export * as all from './count';"
        "export { default as d } from './d'",
        "count.ts": "import { step } from './main'; export let n = 0; export function add() { n += step() }",
        "d.ts": "export default class { static v = 5 }",
        "data.json": '{"a": [1, 2.5]}',
    }
    source = """import { n, add, all, d } from './index.js'; import data from './data.json';
        export function step() { return 2 }
        add(); show([n, all.n, d.v, data.a, (await import('./count.js')).n, Object.keys(all)])"""
    assert shown(source, files) == [[2, 2, 5, [1, 2.5], 2, ["add", "n"]]]


def test_commonjs_as_tsc_emits_it():
    files = {
        "index.js": """var __createBinding = (this && this.__createBinding) || (function(o, m, k) {
            var desc = Object.getOwnPropertyDescriptor(m, k);
            if (!desc || ("get" in desc ? !m.__esModule : desc.writable))
                desc = { get: function() { return m[k] } };
            Object.defineProperty(o, k, desc) });
            var __exportStar = (this && this.__exportStar) || function(m, exports) { for (var p in m)
                if (p !== "default" && !Object.prototype.hasOwnProperty.call(exports, p))
                    __createBinding(exports, m, p) };
            Object.defineProperty(exports, "__esModule", { value: true });
            __exportStar(require("./a"), exports);""",
        "a.js": "exports.f = exports.n = void 0; exports.n = 1; exports.f = () => exports.n + 1",
    }
    assert shown("const x_1 = require('./index'); show([x_1.n, (0, x_1.f)()])", files, "main.js") == [[1, 2]]


def test_commonjs_as_esbuild_emits_it():
    library = """var __defProp = Object.defineProperty, __getOwnPropDesc = Object.getOwnPropertyDescriptor;
        var __export = (to, all) => { for (var name in all) __defProp(to, name, { get: all[name] }) };
        var __copyProps = (to, from, except, desc) => { if (from && typeof from === "object")
            for (let key of Object.getOwnPropertyNames(from))
                if (!Object.prototype.hasOwnProperty.call(to, key) && key !== except) __defProp(to, key,
                    { get: () => from[key],
                      enumerable: !(desc = __getOwnPropDesc(from, key)) || desc.enumerable });
            return to };
        var __toCommonJS = (mod) => __copyProps(__defProp({}, "__esModule", { value: true }), mod);
        var a_exports = {}; __export(a_exports, { n: () => n }); module.exports = __toCommonJS(a_exports);
        var n = 3;"""
    assert shown("show(require('./a').n)", {"a.js": library}, "main.js") == [3]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("if (x) show(1); show(2)", [(1, "conditional"), (2,)]),
        ("function f() { if (x) return; show(1) } f(); show(2)", [(1, "conditional"), (2,)]),
        ("for (const n of [1, 2]) { show(n); if (x) continue } show(3)", [(1,), (2,), (3,)]),
        ("for (const n of [1, 2]) { show(n); if (x) break } show(3)", [(1,), (2, "conditional"), (3,)]),
        ("if (x) throw new Error(); if (y) process.exit(1); else show(1); show(2)", [(1,), (2,)]),
        ("try { if (x) throw 1; show(1) } catch { process.exit(1) } show(2)", [(1,), (2,)]),
        ("if (process.env.A) show(1); else show(2)", [(2,), (1, "off")]),
        ("function f() { if (!process.env.A) return; show(1) } f(); show(2)", [(1, "off"), (2,)]),
        ("let on = false; if (process.env.A) on = true; on && show(1)", [(1, "off")]),
        ("const c = { on: process.env.A === '1', n: 1 }; if (c.on) show(1); if (!c.n) show(2)", [(1, "off")]),
        ("const k = process.env.K; if (!k) throw new Error(); show(k)", [(UNKNOWN,)]),
        ("function need(n) { const v = process.env[n]; if (!v) fail(); return v } function fail() { throw 1 }"
         "const k = need('K'); show(k)", [(UNKNOWN,)]),
        ("switch (process.env.T ?? 'a') { case 'a': show(1); break; default: show(2) }", [(1,), (2, "off")]),
        ("import app from 'lib'; app().post('/', () => show(1)); show(2)", [(1, "conditional"), (2,)]),
    ],
)  # fmt: skip
def test_code_is_conditional_only_where_it_may_not_run(source, expected):
    assert followed(source) == expected


@pytest.mark.parametrize(
    "source",
    [
        "let n = 0; for (const _ of x) n++; show(n)",
        "let n = 0; x.forEach(() => n++); show(n)",
        "let n = 0; while (true) { if (n > 1e9) break; n++ } show(n)",
        "const a = [1]; fill(a); show(a.length)",
        "const o = { a: 1, ...x }; show(o.b)",
        "show(`Key: ${process.env.K}`)",
        "function f(n) { if (n) f(n - 1); else seen = 1 } let seen = 0; f(100); show(seen)",
    ],
)
def test_what_may_have_changed_is_unknown(source):
    [value] = shown(source)
    assert value == UNKNOWN or UNKNOWN in value


HOSTILE = {
    "endless loop": "for (;;) for (;;) while (true) {}",
    "string doubling": "let s = 'a'; for (let i = 0; i < 99; i++) s += s",
    "array doubling": "let a = [1]; for (let i = 0; i < 99; i++) a = [...a, ...a]",
    "branching recursion": "function f(n) { return f(n + 1) + f(n + 2) } f(0)",
    "endless generator": "function* g() { while (true) yield 1 } [...g()]",
    "deep expression": "[" * 5000 + "]" * 5000,
    "deep blocks": "{" * 5000 + "}" * 5000,
    "long sum": "1" + "+1" * 5000,
    "many early returns": "(() => {" + "if (x) return 1;" * 500 + "})()",
    "cyclic prototypes": "class A extends A {} new A(); const a = [1]; a.push(a, a); `${a}`",
    "getter that reads itself": "const o = { get a() { return this.a + this.a } }; o.a",
    "chain of choices": "const o = { f: () => x ? o : p }, p = { ...o }; o" + ".f()" * 40,
    "nested finally": "(() => {" + "try { if (x) return } finally {" * 40 + "}" * 40 + "})()",
}


@pytest.mark.parametrize("name", HOSTILE)
def test_the_code_after_hostile_code_is_still_read(name):
    assert shown(f"{HOSTILE[name]};\nshow(1)") == [1]


def test_building_a_long_list_of_tools_is_not_taken_for_waste():
    source = """function schema() { let n = 0; for (let i = 0; i < 400; i++) n += i; return {} }
        const tools = []; for (let i = 0; i < 20; i++) tools.push({ inputSchema: schema() });
        show(tools.length)"""
    assert shown(source) == [20]


def test_an_absolute_path_does_not_depend_on_the_working_directory():
    assert shown("show(require('path').resolve(process.cwd(), '/a', 'b'))") == ["/a/b"]
