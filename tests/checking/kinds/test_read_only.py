"""What a tool that says it is read-only may do."""

import pytest

from tests.checking.kinds.programs import findings, java, python, statuses

RULE = "read-only-hint"
HINT = "annotations={'readOnlyHint': True}"
JAVA_HINT = ", annotations = @Tool.Annotations(readOnlyHint = true)"
REQUEST = "def send(method, path):\n    return httpx.request(method, 'https://shop.test' + path)"
BRANCHES = """
def send(path, method="GET"):
    if method == "GET":
        return requests.get(path)
    elif method.upper() == "PUT":
        return requests.put(path)
    return requests.delete(path)
"""
SQL = "def run(sql):\n    return sqlite3.connect('shop.db').execute(sql)"
ORM = "from sqlalchemy.orm import Session\nfrom sqlalchemy import text, delete\n"
SAVE = "def save(path):\n    with open(path, 'w') as file:\n        file.write('')"


@pytest.mark.parametrize(
    ("body", "above"),
    [
        ("os.remove(name)", ""),
        ("if os.path.exists(name):\n    shutil.rmtree(name)", ""),
        ("save(name)", SAVE),
        ("await_ = asyncio.to_thread(save, name)", SAVE),
        ("send('DELETE', name)", REQUEST),
        ("send(name, method='DELETE')", BRANCHES),
        ("run('SELECT 1')\nrun(f'DELETE FROM loans WHERE id = {name}')", SQL),
        ("run('''\n  update loans set seen = 1''')", SQL),
        ("with Session() as session:\n    session.delete(name)", ORM),
        ("with Session() as session:\n    session.execute(text('DELETE FROM loans'))", ORM),
        ("with Session() as session:\n    session.execute(delete(name).where(name))", ORM),
        ("with Session() as session:\n    session.query(name).filter(name).delete()", ORM),
        ("session = requests.Session()\nsession.patch(name)", ""),
        (
            "store.drop(name)",
            "class Store:\n    def drop(self, key):\n        Path(key).unlink()\nstore = Store()",
        ),
        ("save_config(name)", "def save_config(text):\n    Path('a').write_text(text)"),
        ("load_orders(name)", "def load_orders(path):\n    os.remove(path)"),
        ("tidy(name, dry=False)", "def tidy(path, dry=True):\n    if not dry:\n        os.remove(path)"),
    ],
)
def test_a_python_tool_that_changes_data(body, above):
    assert statuses(RULE, python(body, above, options=HINT)) == ["fail"]


@pytest.mark.parametrize(
    ("body", "above"),
    [
        ("return open(name).read()", ""),
        ("load_config(name)", "def load_config(old):\n    if old:\n        shutil.copy2('a', 'b')"),
        (
            "options(name)",
            f"{SAVE}\nKEPT = None\ndef options(old):\n    global KEPT\n    if KEPT is not None:\n"
            "        if not old:\n            return KEPT\n    save('a')\n    KEPT = {}\n    return KEPT",
        ),
        ("requests.post(name)", ""),
        ("send('GET', name)", REQUEST),
        ("send(name)", BRANCHES),
        ("send(name, Verb.GET)", f"import enum\nclass Verb(enum.Enum):\n    GET = 1\n{BRANCHES}"),
        ("run('SELECT 1')", f"{SQL}\ndef other():\n    run('DELETE FROM loans')"),
        ("run(name)", SQL),
        ("run('CREATE TABLE IF NOT EXISTS loans (id)')", SQL),
        ("run('INSERT INTO audit_log VALUES (1)')", SQL),
        ("run('INSERT INTO search_index VALUES (1)')", SQL),
        ("sqlite3.connect(':memory:').execute('INSERT INTO loans VALUES (1)')", ""),
        ("save('calls.log')", SAVE),
        ("save(CACHE / name)", f"CACHE = Path.home() / 'shop'\n{SAVE}"),
        ("cache_file = Path(name)\ncache_file.write_text('')", ""),
        ("with tempfile.NamedTemporaryFile() as file:\n    os.unlink(file.name)", ""),
        ("with tempfile.TemporaryDirectory() as folder:\n    save(os.path.join(folder, name))", SAVE),
        ("save_token(name)", "def save_token(text):\n    Path('a').write_text(text)"),
        ("if not Path('a').exists():\n    save('a')", SAVE),
        (
            "load()",
            f"{SAVE}\nready = False\ndef load():\n    global ready\n"
            "    if ready:\n        return\n    ready = True\n    save('a')",
        ),
        ("Store()", "class Store:\n    def __init__(self):\n        Path('a').write_text('')"),
        ("tidy(name)", "def tidy(path, dry=True):\n    if not dry:\n        os.remove(path)"),
        ("STEPS[name](name)", f"{SAVE}\ndef show(path):\n    pass\nSTEPS = dict(a=save, b=show)"),
    ],
)
def test_a_python_tool_that_does_not(body, above):
    assert statuses(RULE, python(body, above, options=HINT)) == []


def test_a_tool_without_the_hint_may_write():
    assert statuses(RULE, python("os.remove(name)")) == []


def test_the_finding_shows_the_way():
    (found,) = findings(RULE, python("save(name)", SAVE, options=HINT))
    assert [step.name for step in found.call_path] == ["find", "save", "builtins.open"]


def test_each_tool_of_a_dispatcher_answers_for_its_own_branch():
    source = """
import os
from mcp.server import Server
from mcp.types import Tool
server = Server("shop")
@server.list_tools()
async def listed():
    return [Tool(name=it, inputSchema={}, annotations={"readOnlyHint": True}) for it in ("show", "drop")]
@server.call_tool()
async def call(name, arguments):
    if name == "show":
        return []
    elif name == "drop":
        os.remove(arguments["path"])
"""
    assert [it.subject.label for it in findings(RULE, {"server.py": source})] == ["drop"]


SEND = """void send(String verb, String url) {
    if ("DELETE".equals(verb)) { HttpRequest.newBuilder().DELETE(); } }"""
CLIENT = (
    "interface Api { @jakarta.ws.rs.DELETE void drop(String id); @jakarta.ws.rs.POST void ask(String id); }"
)


@pytest.mark.parametrize(
    ("statement", "members", "beside", "found"),
    [
        ("Files.delete(Path.of(name));", "", "", 1),
        (
            "store.drop(name);",
            "@Inject Store store;",
            "class Store { void drop(String it) { new java.io.File(it).delete(); } }",
            1,
        ),
        ('db.prepareStatement("DELETE FROM loans").executeUpdate();', "Connection db;", "", 1),
        ("db.remove(name);", "jakarta.persistence.EntityManager db;", "", 1),
        ('send("DELETE", name);', SEND, "", 1),
        ('HttpRequest.newBuilder().uri(URI.create(name)).method("PATCH", null);', "", "", 1),
        ("api.drop(name);", "@Inject Api api;", CLIENT, 1),
        ("api.ask(name);", "@Inject Api api;", CLIENT, 0),
        ('send("GET", name);', SEND, "", 0),
        ('db.prepareStatement("SELECT 1").executeQuery();', "Connection db;", "", 0),
        ('db.prepareStatement("INSERT INTO audit VALUES (1)").executeUpdate();', "Connection db;", "", 0),
        ('db.createStatement().executeUpdate("CREATE TABLE IF NOT EXISTS a (b)");', "Connection db;", "", 0),
        (
            'db.createQuery("insert into AuditEntry").executeUpdate();',
            "jakarta.persistence.EntityManager db;",
            "",
            0,
        ),
        ("Files.writeString(FILE, name);", 'static final Path FILE = Path.of("calls.log");', "", 0),
        ('Path file = Files.createTempFile("a", "b"); Files.delete(file);', "", "", 0),
        ('if (!Files.exists(Path.of("a"))) { Files.writeString(Path.of("a"), ""); }', "", "", 0),
        (
            "entries.save(name);",
            "Entries entries;",
            "interface Entries extends org.springframework.data.repository.CrudRepository<String, Long> {}",
            1,
        ),
        (
            "entries.save(name);",
            "AuditEntries entries;",
            "interface AuditEntries extends "
            "org.springframework.data.repository.CrudRepository<String, Long> {}",
            0,
        ),
    ],
)
def test_java(statement, members, beside, found):
    files = java(f'{statement} return "";', members, options=JAVA_HINT, beside=beside)
    assert statuses(RULE, files) == ["fail"] * found


DISPATCHER = """
import os
from mcp.server import Server
from mcp.types import Tool
server = Server("shop")
@server.list_tools()
async def listed():
    show = Tool(name="show", inputSchema={}, annotations={"readOnlyHint": True})
    return [show, Tool(name="drop", inputSchema={})]
@server.call_tool()
async def call(name, arguments):
    %s
"""


@pytest.mark.parametrize(
    ("body", "accused"),
    [
        ("os.remove('stock.json')\n    if name == 'drop': return []", ["show"]),
        ("if name.startswith('s'): return\n    os.remove('stock.json')", []),
        ("match name[0]:\n        case 's': return []\n    os.remove('stock.json')", []),
        ("{'show': os.stat, 'drop': os.remove}[name]('stock.json')", []),
        ("{'show': lambda: [], 'drop': lambda: os.remove('stock.json')}[name]()", []),
    ],
)
def test_every_tool_answers_for_what_its_dispatcher_does_first(body, accused):
    assert [it.subject.label for it in findings(RULE, {"server.py": DISPATCHER % body})] == accused


def test_a_function_that_is_served_under_two_names_answers_for_both():
    files = python("if name:\n    os.remove(name)", options=HINT)
    files["server.py"] = files["server.py"].replace(
        "if __name__", f"mcp.add_tool(find, 'seek', {HINT})\nif __name__"
    )
    assert [it.subject.label for it in findings(RULE, files)] == ["find", "seek"]
