import pytest

from tests.languages.typescript.flow.servers import BUILD, HEAD, STDIO, tool, verdict

PG = 'import pg from "pg"; const pool = new pg.Pool();'
CHECKS = "const Any = z.object({}); function check(text) { z.string().regex(/^a$/).parse(text); }"
PRISMA = 'import { PrismaClient } from "@prisma/client"; const db = new PrismaClient();'
STORE = """import Database from "better-sqlite3";
class Store {
  private db?: Database.Database;
  constructor(private table: string) {}
  rows(where: string) { return this.db!.prepare(`SELECT * FROM t WHERE a = '${where}'`).all(); }
}
const store = new Store("t");"""
WRAP = "const logged = (run) => async (...given) => { const result = await run(...given); return result; };"


@pytest.mark.parametrize(
    ("before", "guilty", "innocent"),
    [
        ("", "exec(`ls ${name}`);", "exec(`ls ${count}`);"),
        ("const run = promisify(exec);", 'await run("ls " + name);', "await run(name);"),
        ("", 'execFile("sh", ["-c", `ls ${name}`]);', 'execFile("ls", [name]);'),
        ("", 'spawn("ls", [name], { shell: true });', 'spawn("ls", [name], { shell: false });'),
        (
            "",
            "if (!name) throw 1; exec(`ls ${name}`);",
            "if (!/^\\w+$/.test(name)) throw 1; exec(`ls ${name}`);",
        ),
        ("", "exec(`ls ${name.trim()}`);", 'exec(`ls ${name.replace(/\\W/g, "")}`);'),
        (
            "",
            'exec(`ls ${tags.map((it) => `"${it}"`).join(" ")}`);',
            'exec(`ls ${tags.map(Number).join(" ")}`);',
        ),
        ("", "await new Promise((done) => exec(`ls ${name}`, done));", "tags.forEach((name) => exec(`ls`));"),
        ("", 'let line = "ls"; if (name) line += ` ${name}`; exec(line);', 'name = "a"; exec(`ls ${name}`);'),
        ("", "exec(`ls ${name}`);", 'if (["a", "b"].includes(name)) exec(`ls ${name}`);'),
        ("", "exec(`ls ${name}`);", "const exec = (it) => it; exec(`ls ${name}`);"),
        (CHECKS, "exec(`ls ${Any.parse({ name }).name}`);", "check(name); exec(`ls ${name}`);"),
        ("", 'exec(`ls ${name.split(",")}`);', """exec(`ls '${name.split("'").join("")}'`);"""),
        ("", "eval(name);", "JSON.parse(name);"),
        (
            PG,
            "pool.query(`SELECT a FROM t WHERE b = ${name}`);",
            'pool.query("SELECT a FROM t WHERE b = $1", [name]);',
        ),
        (
            PG,
            "pool.query({ text: `CALL ${name}()` });",
            'pool.query({ text: "CALL f($1)", values: [name] });',
        ),
        (
            PG + "const using = async (work) => work(await pool.connect());",
            "using((db) => db.query(`CALL ${name}()`));",
            "using((db) => db.query(`CALL f(${count})`));",
        ),
        (
            PRISMA,
            "db.$queryRawUnsafe(`SELECT a FROM ${name}`);",
            "db.$queryRaw`SELECT a FROM t WHERE b = ${name}`;",
        ),
        (STORE, "store.rows(name);", 'store.rows("a");'),
    ],
)
def test_injection(before, guilty, innocent):
    assert verdict("argument-injection", tool(guilty, before)) == "fail"
    assert verdict("argument-injection", tool(innocent, before)) == "pass"


@pytest.mark.parametrize(
    ("argument", "expected"),
    [("source", "pass"), ("closureSource", "pass"), ("resource", "fail"), ("zip_code", "fail")],
)
def test_a_word_that_only_ends_like_a_program_names_none(argument, expected):
    source = (
        tool("eval(name);").replace("name: z", f"{argument}: z").replace("{ name,", f"{{ {argument}: name,")
    )
    assert verdict("argument-injection", source) == expected


def test_a_wrapper_hands_the_arguments_on():
    assert verdict("argument-injection", tool("exec(`ls ${name}`);", WRAP, wrapper="logged")) == "fail"


def test_a_refinement_is_a_check(tmp_path):
    source = tool("exec(`ls ${name}`);").replace(
        "name: z.string()", "name: z.string().refine((it) => it < 'b')"
    )
    assert verdict("argument-injection", source) == "pass"


def test_compiled_commonjs_is_followed():
    helper = """const child_process_1 = require("child_process");
exports.list = list;
function list(folder) {
  return __awaiter(this, void 0, void 0, function* () { yield (0, child_process_1.exec)(`ls ${folder}`); });
}"""
    source = tool("(0, files_1.list)(name);", 'const files_1 = require("./files.js");')
    assert verdict("argument-injection", source, {"files.js": helper}) == "fail"


@pytest.mark.parametrize(("case", "expected"), [("by_name", "fail"), ("by_number", "pass")])
def test_a_low_level_handler_is_followed_along_the_branch_of_each_tool(case, expected):
    source = f"""{HEAD}
const server = new Server({{ name: "shop", version: "1" }}, {{ capabilities: {{ tools: {{}} }} }});
const takes = (type) => ({{ type: "object", properties: {{ name: {{ type }} }} }});
server.setRequestHandler(ListToolsRequestSchema, async () => ({{ tools: [
  {{ name: "by_name", inputSchema: takes("string") }}, {{ name: "by_number", inputSchema: takes("number") }},
] }}));
server.setRequestHandler(CallToolRequestSchema, async (request) => {{
  const {{ name, arguments: args }} = request.params;
  switch (name) {{
    case "{case}": return exec(`ls ${{args?.name as string}}`);
    default: return {{ content: [] }};
  }}
}});
{STDIO}"""
    assert verdict("argument-injection", source) == expected


def test_the_variables_of_a_template_are_followed():
    source = f"""{HEAD}{BUILD}
server.registerResource("log", new ResourceTemplate("log://{{day}}", {{ list: undefined }}), {{}},
  async (uri, {{ day }}) => exec(`cat ${{day}}`));
{STDIO}"""
    assert verdict("argument-injection", source) == "fail"


@pytest.mark.parametrize(
    ("guilty", "innocent"),
    [
        (
            "fs.readFileSync(path.join(NOTES, name));",
            "fs.readFileSync(path.join(NOTES, path.basename(name)));",
        ),
        ("await fs.promises.unlink(`${NOTES}/${name}.md`);", "await fs.promises.unlink(path.resolve(name));"),
        (
            "const full = path.resolve(NOTES, name); if (fs.existsSync(full)) fs.readFileSync(full);",
            "const full = path.resolve(NOTES, name); "
            "if (full.startsWith(NOTES + path.sep)) fs.readFileSync(full);",
        ),
        (
            "const full = path.join(NOTES, name); fs.readFileSync(full);",
            "const full = path.join(NOTES, name); "
            "if ([NOTES].some((it) => full.startsWith(it))) fs.readFileSync(full);",
        ),
    ],
)
def test_path_escape(guilty, innocent):
    before = 'const NOTES = path.join(import.meta.dirname, "notes");'
    assert verdict("path-escape", tool(guilty, before)) == "fail"
    assert verdict("path-escape", tool(innocent, before)) == "pass"
