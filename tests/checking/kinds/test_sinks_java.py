import pytest

from tests.checking.kinds.flows import accused, table
from tests.languages.java.flow.support import JDK, sdk
from tests.languages.java.support import server_of

MEMBERS = """
static final Path ROOT = Path.of("notes"); static final Path CACHE_DIR = Path.of("a");
static final Set<String> ALLOWED = Set.of("a"); Statement db; javax.script.ScriptEngine engine;
enum Colour { RED }
record Plain(String name, int size, Colour colour,
    @jakarta.validation.constraints.Pattern(regexp = "a") String id) {}
record Vetted(String name) { Vetted { if (!name.matches("a")) throw new Error(); } }
void sh(String line) { new ProcessBuilder("sh", "-c", line).start(); }
void start(String... words) { new ProcessBuilder(words).start(); }
String same(String text) { return text; }
void vet(String text) { if (!text.matches("[a-z]+")) throw new Error(); }
void filter(StringBuilder sql, String value) { sql.append(" AND a = '").append(value).append("'"); }
"""
BODIES = """
shell: sh("ls " + same(x));
shell: start("bash", "-c", String.format("ls %s", x));
shell: Runtime.getRuntime().exec(new String[] {"/bin/sh", "-c", "ls " + x});
shell: var words = new ArrayList<String>(); words.add("cmd.exe"); words.add("/c");
  words.add("dir"); words.add(x);
  new ProcessBuilder().command(words).start();
shell: if (x == null || x.isBlank() || "".equals(x) || x.length() > 9) return ""; sh("ls " + x.trim());
shell: sh("ls " + new Plain(x, 1, null, y).name());
ok: sh(x); start("ls", x); Runtime.getRuntime().exec("ls " + x);
ok: same(x); sh("ls " + same("a"));
ok: vet(x); sh("ls " + x);
ok: if (ALLOWED.contains(x)) sh("ls " + x);
ok: Colour.valueOf(x); sh("ls " + x + Integer.parseInt(y));
ok: switch (x) { case "a": break; default: throw new Error(); } sh("ls " + x);
sql: db.executeQuery("SELECT a FROM b WHERE c = '%s'".formatted(x));
sql: var sql = new StringBuilder("SELECT a FROM b"); if (x != null) sql.append(" ORDER BY ").append(x);
  db.execute(sql.toString());
sql: var sql = new StringBuilder("SELECT a FROM b WHERE 1"); filter(sql, x); db.execute(sql.toString());
ok: var sql = new StringBuilder("SELECT a FROM b WHERE 1"); filter(sql, "a"); db.execute(sql.toString());
ok: db.execute(x); db.execute("SELECT a FROM b WHERE c = '" + y.replace("'", "''") + "'");
ok: Map<String, Object> row = new HashMap<>(); row.put("a", x);
  db.execute("INSERT INTO t " + String.join(",", row.keySet()));
  for (Map.Entry<String, Object> it : row.entrySet()) db.execute("UPDATE t SET " + it.getKey());
code: new javax.script.ScriptEngineManager().getEngineByName("js").eval(x);
code: engine.eval(x);
path: Files.readString(ROOT.resolve(x + ".md").normalize());
path: File file = new File("data", x); if (file.exists()) new FileReader(file);
ok: Files.readString(Path.of(x)); Files.readString(Path.of(x, y)); Files.readString(CACHE_DIR.resolve(x));
ok: Path file = ROOT.resolve(x).normalize(); if (file.startsWith(ROOT)) Files.delete(file);
ok: Files.readString(ROOT.resolve(Path.of(x).getFileName()));
"""


def tool(body, parameters="String x, String y"):
    return server_of(f"@Tool String t({parameters}) {{ {body} }} {MEMBERS}", JDK)


@pytest.mark.parametrize(("body", "uses"), table(BODIES))
def test_what_a_handler_does_with_an_argument(body, uses):
    assert accused(tool(body)) == [f"{use} t.x" for use in uses]


@pytest.mark.parametrize(
    ("declared", "read", "expected"),
    [
        ('@ToolArg(name = "served") String', "x", "served"),
        ("List<String>", 'String.join(" ", x)', "x"),
        ("Optional<String>", 'x.orElse("a")', "x"),
        ("Plain", "x.name()", "x.name"),
        ("Plain", "x.size() + x.id() + x.colour()", None),
        ("Vetted", "x.name()", None),
        ("long", "x", None),
        ("UUID", "x", None),
        ("Colour", "x.name()", None),
        ('@jakarta.validation.constraints.Pattern(regexp = "a") String', "x", None),
    ],
)
def test_a_declared_type(declared, read, expected):
    assert accused(tool(f'sh("ls " + {read});', f"{declared} x")) == (
        [f"shell t.{expected}"] if expected else []
    )


SCHEMA = r'"{\"type\": \"object\", \"properties\": {\"p\": {\"type\": \"string\"}}}"'
SHELL = 'new ProcessBuilder("sh", "-c", "ls " + %s).start()'


@pytest.mark.parametrize(
    "handler",
    [
        "(e, a) -> " + SHELL % 'a.get("p")',
        "(e, request) -> " + SHELL % 'request.arguments().get("p")',
        "App::handle",
    ],
)
def test_a_handler_of_the_sdk(handler):
    method = (
        "static Object handle(Object e, java.util.Map<String, Object> a) { "
        + SHELL % '(String) a.get("p")'
        + "; }"
    )
    server = sdk(f'McpServer.sync(null).tool(new Tool("t", "b", {SCHEMA}), {handler}).build();', method)
    assert accused(server) == ["shell t.p"]
