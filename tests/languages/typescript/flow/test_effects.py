import pytest

import conformance
from tests.languages.typescript.flow.servers import HTTP, STDIO, judged, read, tool, verdict, write

SEND = "const send = (method, url) => fetch(url, { method });"
SEND += 'const keep = (o = {}) => { if (o.save) fs.rmSync("a"); };'
TEXT = 'const say = (text) => ({ content: [{ type: "text", text }] });'
MONGO = 'import { MongoClient } from "mongodb"; const items = new MongoClient().db().collection("a");'
PINO = 'import pino from "pino"; const out = pino(), err = pino({}, pino.destination(2));'


@pytest.mark.parametrize(
    ("rule", "before", "guilty", "innocent"),
    [
        ("stdout-on-stdio", "", "console.log(name);", "console.error(name);"),
        ("stdout-on-stdio", "", "process.stdout.write(name);", "process.stderr.write(name);"),
        ("stdout-on-stdio", "console.log = console.error;", "console.info(name);", "console.log(name);"),
        ("stdout-on-stdio", PINO, "out.child({}).info(name);", "err.info(name);"),
        ("stdout-on-stdio", "", 'execSync("ls", { stdio: "inherit" });', 'execSync("ls");'),
        (
            "child-stdin",
            "",
            'spawn("a", [], { stdio: "inherit" });',
            'spawn("a", [], { stdio: ["ignore", 2, 2] });',
        ),
        ("blocking-call", "", 'execSync("ls");', 'fs.readFileSync("a"); exec("ls");'),
        ("read-only-hint", "", 'fs.writeFileSync("notes", name);', 'fs.writeFileSync("audit.log", name);'),
        (
            "read-only-hint",
            SEND,
            'send("DELETE", name);',
            'send("GET", name); keep(); keep({ save: false });',
        ),
        (
            "error-as-success",
            TEXT,
            "try { f(); } catch (e) { return say(`${e}`); }",
            'try { f(); } catch { return say("none"); }',
        ),
        (
            "error-as-success",
            "",
            'try { f(); } catch (e) { return { content: [{ type: "text", text: e.message }] }; }',
            'try {} catch (e) { return { content: [{ type: "text", text: e.message }], isError: true }; }',
        ),
        (
            "error-as-success",
            TEXT,
            "return f().then(say).catch((e) => say(e.message)).finally(g);",
            'await f().catch((e) => say(e.message)); return f().catch(() => say("none"));',
        ),
        (
            "error-as-success",
            TEXT,
            "return await f().catch(function (e) { return say(`${e}`); });",
            "return f().catch((e) => say(`${e}`)).then((it) => ({ ...it, isError: true }));",
        ),
        (
            "stdout-on-stdio",
            "const log = { info: console.log.bind(console), warn: console.error.bind(console) };",
            "log.info(name);",
            "log.warn(name);",
        ),
        ("read-only-hint", MONGO, "items.deleteOne({});", "(await items.findOne({})).tags.delete(1);"),
        ("adapter-data-access", "", "await fetch(name);", "JSON.parse(name);"),
        (
            "absolute-data-path",
            'const HOME = process.env.DATA ?? "/home/ann/data";',
            'fs.readFileSync(path.join(HOME, "a.json"));',
            'fs.readFileSync("/etc/hosts"); console.error(HOME);',
        ),
    ],
)
def test_what_a_handler_does(rule, before, guilty, innocent):
    assert verdict(rule, tool(guilty, before)) == "fail"
    assert verdict(rule, tool(innocent, before)) == "pass"


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        (f'{STDIO} console.log("ready");', "fail"),
        (
            f'async function main() {{ if (!process.env.PORT) {{ console.log("ready"); {STDIO} }} }} main();',
            "fail",
        ),
        (
            f'async function serve() {{ {STDIO} }} function main() {{ console.log("a"); serve(); }} main();',
            "fail",
        ),
        (f'import "./loud.js"; {STDIO}', "fail"),
        (
            f'if (process.argv.includes("--help")) {{ console.log("usage"); process.exit(0); }} {STDIO}',
            "pass",
        ),
        (
            f'async function m() {{ if (!process.argv[2]) {{ {STDIO} return; }} console.log("a"); }} m();',
            "pass",
        ),
        (
            f'async function serve() {{ {STDIO} }} serve(); function old() {{ console.log("a"); serve(); }}',
            "pass",
        ),
        (f'{HTTP} console.log("ready");', "pass"),
    ],
)
def test_printing_on_the_way_to_the_start(start, expected):
    assert verdict("stdout-on-stdio", tool("", start=start), {"loud.ts": 'console.log("a");'}) == expected


def test_printing_that_a_caller_decides_is_unknown():
    log = 'function log(level) { if (level === "error") console.error(1); else console.log(1); }'
    assert verdict("stdout-on-stdio", tool('log("error");', log)) == "unknown"


def test_a_server_does_not_answer_for_the_start_of_another():
    other = tool("", start=f'console.log("ready"); {STDIO}').replace('"shop"', '"other"')
    servers = read(tool(""), {"other.ts": other.replace("find_item", "find_other")})
    assert {it.name: judged("stdout-on-stdio", it) for it in servers} == {"shop": "pass", "other": "fail"}


def test_printing_that_a_setting_decides_is_unknown():
    assert verdict("stdout-on-stdio", tool("if (process.env.DEBUG) console.log(name);")) == "unknown"


@pytest.mark.parametrize(
    ("listening", "expected"),
    [
        ('app.listen(80, process.env.HOST ?? "0.0.0.0");', "fail"),
        ('app.listen({ port: 80, host: "::" });', "fail"),
        ('app.listen(80, "127.0.0.1"); const any = "0.0.0.0";', "pass"),
        ('app.use(requireBearerAuth({})); app.listen(80, "0.0.0.0");', "pass"),
    ],
)
def test_open_bind(listening, expected):
    source = tool("", 'import express from "express"; const app = express();', HTTP + listening)
    assert verdict("open-bind", source) == expected


def stock(loading):
    reading = 'JSON.parse(fs.readFileSync(new URL("./stock.json", import.meta.url), "utf8"))'
    return f"""import fs from "node:fs";
const rows = {reading if loading else "[1, 2]"};
export function find(name) {{ return rows.filter((it) => it === name); }}"""


FINDS = tool("return find(name);", 'import { find } from "./stock.js";').replace("child_process", "os")


@pytest.mark.parametrize(("loading", "expected"), [(True, "pass"), (False, "fail")])
def test_delegation(loading, expected):
    assert verdict("adapter-delegates", FINDS, {"stock.ts": stock(loading)}) == expected


@pytest.mark.parametrize(
    ("data", "expected"), [({"stock.json": "[]"}, "pass"), ({"stock.json": "[,"}, "fail"), ({}, "fail")]
)
def test_data_files(data, expected):
    assert verdict("data-file-usable", FINDS, {"stock.ts": stock(True), **data}) == expected


@pytest.mark.parametrize(
    ("text", "expected"), [('"In stock"', "fail"), ("`${name}: in stock`", "fail"), ("find(name)", "pass")]
)
def test_canned_answers(tmp_path, text, expected):
    source = tool(
        f'return {{ content: [{{ type: "text", text: {text} }}] }};', 'import { find } from "./stock.js";'
    )
    files = {"stock.ts": stock(True), "stock.json": "[]"}
    write(tmp_path, source, files)
    result = conformance.check(tmp_path, profile="workshop", config=False, required_tools=["find_item"])
    assert result.rules["handler-stub"] == expected


@pytest.mark.parametrize(("timer", "expected"), [("setInterval", "fail"), ("setTimeout", "pass")])
def test_an_interval_of_the_start_up_prints_while_serving(timer, expected):
    assert verdict("stdout-on-stdio", tool("f();", f'{timer}(() => console.log("alive"), 9);')) == expected
