import json

import pytest

from tests.languages.typescript.interpreter.library.running import HERE, UNKNOWN, result_of

EXPRESSIONS = (HERE / "expressions.txt").read_text("utf-8").splitlines()
RESULTS = (HERE / "results.jsonl").read_text("utf-8").splitlines()
FILES = 'import fs from "node:fs"; const here = path.dirname(url.fileURLToPath(import.meta.url));'


@pytest.mark.parametrize(
    ("expression", "recorded"), list(zip(EXPRESSIONS, RESULTS, strict=True)), ids=range(1, len(RESULTS) + 1)
)
def test_a_result_is_what_node_gave(expression, recorded):
    assert json.dumps(result_of(expression)) == json.dumps(json.loads(recorded))


@pytest.mark.parametrize(
    "expression",
    [
        '/(a+)+$/.test("a".repeat(40) + "b")',
        '/a*a*a*a*a*a*b/.test("a".repeat(500))',
        r'/(a)\1/.test("aa")',
        r'/\p{L}/u.test("é")',
        '/é/i.test("É")',
        '"😀".slice(1)',
        '"a".repeat(1e9)',
        '"a".padEnd(1e9)',
        '"a".repeat(1e5).replaceAll("a", "$\'")',
        "Array.from({ length: 1e9 })",
        "(1234.5).toLocaleString()",
        "Math.random()",
        "JSON.stringify(Array.from({ length: 40 }).reduce((it) => [it, it], 1))",
        '["a", outside()].join()',
        "[1, outside()].includes(2)",
        "[2, 1].sort(outside)[0]",
        'new Map([["a", 1], [outside(), 2]]).get("a")',
        'new Set([outside()]).has("a")',
        "JSON.stringify({ a: outside() })",
        "JSON.stringify({ toJSON() { return 1; } })",
        "(() => { const it = []; it.push(it); return JSON.stringify(it); })()",
        "new Proxy({ a: 1 }, { get: () => 2 }).a",
        'path.resolve("data")',
        'yaml.parse("a: 010").a',
        'yaml.parse("a: &x {b: 1}\\nc: {<<: *x}").c',
        "dedent`\n  a\\n\n  b\n`",
        'dedent`\n  a\n  ${"b\\nc"}\n`',
        "process.env.HOME",
        'new commander.Command().requiredOption("--key <key>").parse().opts().key',
        'new commander.Command().option("--port <n>").parse(outside()).opts().port',
        'yargs(process.argv.slice(2)).option("key", { demandOption: true }).parse().key',
    ],
)
def test_what_cannot_be_exact_is_unknown(expression):
    assert result_of(expression) == UNKNOWN


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ('names.map((it) => it + "!")', ["a!", {"maybe": "b!"}, "c!"]),
        ("names.map((it, at) => at)", [0, {"maybe": 1}, UNKNOWN]),
        ('names.filter((it) => it !== "a")', [{"maybe": "b"}, "c"]),
        ("names.flatMap((it) => [it])", ["a", {"maybe": "b"}, "c"]),
        ("[...new Set(names)]", ["a", {"maybe": "b"}, "c"]),
        ("Object.keys(Object.fromEntries(names.map((it) => [it, 1])))", ["a", {"maybe": "b"}, "c"]),
        ('["a", "b", "x"].map((it) => names.includes(it))', [True, UNKNOWN, False]),
        ('["a", outside() ? "b" : null].filter(Boolean)', ["a", {"maybe": "b"}]),
        ('["a"].filter(outside)', [{"maybe": "a"}]),
        ("[names.join(), names.at(-2), names.reduce((count) => count + 1, 0)]", [UNKNOWN] * 3),
    ],
)
def test_an_element_that_may_be_absent_keeps_its_doubt(expression, expected):
    before = 'const names = ["a"]; if (outside()) names.push("b"); names.push("c");'
    assert result_of(expression, before) == expected


def test_a_tag_removes_the_margin():
    assert result_of('dedent`\n    a \\`${"b"}\\`\n      c\n  `') == "a `b`\n  c"


def test_no_option_is_found_on_the_command_line():
    assert result_of('process.argv.find((it) => it.startsWith("--port=")) ?? 80') == 80


def test_a_setting_without_which_the_server_exits_is_unknown():
    assert result_of("process.env.KEY", "if (!process.env.KEY) process.exit(1);") == UNKNOWN


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ('fs.readFileSync(path.join(here, "../docs/a.md"), "utf8")', "A\n"),
        (
            'await fs.promises.readFile(new URL("../docs/a.md", import.meta.url), { encoding: "utf-8" })',
            "A\n",
        ),
        ('JSON.parse(fs.readFileSync(here + "/../package.json")).version', "1.0.0"),
        ('createRequire(import.meta.url)("../package.json").version', "1.0.0"),
        ('fs.readdirSync(here + "/../docs")', ["a.md", "more"]),
        (
            'fs.readdirSync(here + "/../docs", { withFileTypes: true }).map((it) => it.isFile())',
            [True, False],
        ),
        ('fs.statSync(here + "/../docs").isDirectory()', True),
        ('fs.existsSync(here + "/made-later")', UNKNOWN),
        ('fs.readFileSync("docs/a.md", "utf8")', UNKNOWN),
        ('fs.readFileSync(here + "/../docs/a.md", "base64")', UNKNOWN),
        ('fs.readdirSync(here + "/../..")', UNKNOWN),
    ],
)
def test_only_the_projects_own_files_are_read(expression, expected):
    files = {"docs/a.md": "A\n", "docs/more/b.md": "B", "package.json": '{"version": "1.0.0"}'}
    assert result_of(expression, FILES + 'import { createRequire } from "module";', files) == expected
