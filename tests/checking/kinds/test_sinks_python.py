from textwrap import indent

import pytest

from tests.checking.kinds.flows import accused, faults, table
from tests.languages.python.support import server_of

SETUP = """
import asyncio, enum, json, re, shlex, shutil, sqlite3, subprocess, tempfile, uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from pydantic import AfterValidator, BaseModel, field_validator
from fastmcp import Context
BASE = Path(__file__).parent / "notes"
ALLOWED = {"a": "b"}
db = sqlite3.connect("a.db")
def sh(line): return subprocess.run(line, shell=True)
def maybe(line, shell=False): return subprocess.run(line, shell=shell)
def git(*words): return sh("git " + " ".join(words))
def options(**given): return sh("ls " + given["where"])
def same(text): return text
def require(text):
    if not text: raise ValueError
def vet(text):
    if not re.fullmatch("[a-z]+", text): raise ValueError
def is_known(text): return text in ALLOWED
def run_sql(sql):
    if sql.strip().upper().startswith("SELECT") or "LIMIT" in sql: pass
    return db.execute(sql)
class Colour(enum.Enum):
    RED = "red"
@dataclass
class Job:
    name: str
    label: str = ""
    def run(self): sh("make " + self.name)
class Task:
    def __init__(self, name): self.name = name
    def run(self): sh("make " + self.name)
class Plain(BaseModel):
    name: str
    size: int
    @field_validator("name")
    @classmethod
    def filled(cls, v):
        require(v)
        return v.strip()
class Vetted(BaseModel):
    name: str
    @field_validator("name")
    @classmethod
    def known(cls, v):
        vet(v)
        return v
class Quoted(BaseModel):
    name: str
    @field_validator("name")
    @classmethod
    def quote(cls, v): return shlex.quote(v)
"""
BODIES = r"""
shell: os.system("ls " + x)
shell: os.popen("ls %s" % x.strip())
shell: sh("ls {}".format(same(x)))
shell: await asyncio.create_subprocess_shell(f"ls '{x}'")
shell: await asyncio.create_subprocess_exec("bash", "-c", f"ls {x}")
shell: await asyncio.to_thread(sh, f"ls {x}")
shell: subprocess.run(["docker", "exec", "a", "/bin/sh", "-c", f"ls {x}"])
shell: words = ["ls"]; words.append(x); sh(" ".join(words))
shell: git("log", x)
shell: options(where=x)
shell: maybe(f"ls {x}", shell=True)
shell: require(x); sh(f"ls {x}")
shell: if x is None or x == "" or len(x) > 9 or not x.strip(): return
  sh(f"ls {x}")
shell: sh(f"ls {x}")
  vet(x)
shell: vet(y); sh(f"ls {x}")
shell: sh(f"ls {shlex.quote(y)} {x.replace(' ', '_')}")
shell: Job(x).run()
shell: Task(x).run()
shell: sh("ls " + Plain(name=x, size=1).name)
shell: def inner(): sh(f"ls {x}")
  inner()
shell: for part in x.split(","): sh(f"ls {part}")
ok: sh(x)
ok: sh(f"cd {y} && {x} 2>&1")
ok: subprocess.run(["bash", "-c", x])
ok: subprocess.run(["grep", "-c", f"a{x}"])
ok: subprocess.run(["sh", "-c", 'ls "$1"', "sh", x])
ok: subprocess.run(["python", "tool.py", "-c", f"a={x}"])
ok: subprocess.run(shlex.split(f"ls {x}"))
ok: maybe(f"ls {x}")
ok: sh(f"ls {shlex.quote(x)} {int(y)}")
ok: sh(shlex.join(["ls", x]))
ok: sh("ls " + " ".join(shlex.quote(it) for it in [x, y]))
ok: same(x); sh("ls " + same("a"))
ok: vet(x); sh(f"ls {x}")
ok: if is_known(x): sh(f"ls {x}")
ok: if x.isalnum(): sh(f"ls {x}")
ok: if any(it in x for it in ";&|"): return
  sh(f"ls {x}")
ok: uuid.UUID(x); Colour(y); sh(f"ls {x} {y}")
ok: sh(f"ls {ALLOWED[x]} {ALLOWED.get(y, 'a')}")
ok: given = {"a": x, "b": "c"}; sh("ls " + given.get("b") + given["b"])
ok: Job("all", x).run()
ok: Task(x); Task("all").run()
ok: sh("ls " + Vetted(name=x).name)
ok: sh("ls " + re.sub(r"\W", "", x))
sql: db.execute(f"SELECT a FROM {x}")
sql: run_sql(f"PRAGMA table_info({x})")
sql: unknown().execute("SELECT a FROM b WHERE c = '" + x + "'")
sql: sql = "SELECT a FROM b WHERE 1"
  if x: sql += f" AND c LIKE '%{x}%'"
  db.cursor().execute(sql, ())
ok: db.execute("SELECT a FROM b WHERE c LIKE ?", (f"%{x}%",))
ok: db.execute(x); db.execute(f"EXPLAIN QUERY PLAN {x}"); db.execute(f"SELECT * FROM ({x}) LIMIT 5")
ok: db.execute("SELECT a FROM b WHERE c = '" + x.replace("'", "''") + "'")
ok: row = {}
  if x: row["a"] = x
  if y: row["b"] = y
  db.execute("UPDATE t SET " + ", ".join(f"{k} = ?" for k in row) + ",".join(row.keys()) + ",".join(row))
  for k, v in row.items(): db.execute(f"UPDATE t SET {k} = ?", (v,))
ok: if db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (x,)).fetchone():
    db.execute(f"SELECT * FROM {x}")
ok: for k, v in (("a", x), ("b", y)): db.execute(f"UPDATE t SET {k} = ?", (v,))
ok: pairs = [("a = ?", x)]; db.execute("SELECT a FROM b WHERE " + " AND ".join(p[0] for p in pairs))
sql: for k, v in [("a", x)]: db.execute(f"UPDATE t SET {k} = {v}")
ok: def build(it): return "SELECT a FROM b WHERE c = ?", [it]
  sql, bound = build(x); db.execute(sql + " LIMIT 1", bound)
sql: def build(it): return f"SELECT a FROM {it}", []
  sql, bound = build(x); db.execute(sql, bound)
ok: db.execute("INSERT INTO t " + ",".join(dict(a=x)))
code: eval(x)
code: exec(f"a = {x}")
ok: eval(f"len({x!r})")
path: (BASE / f"{x}.md").read_text()
path: open(os.path.join("data", x), "w")
path: open(f"/srv/templates/{x}.html")
path: open(Path("logs") / x)
path: shutil.rmtree(BASE.joinpath(x).resolve())
path: p = BASE / x
  if p.exists() and p.suffix == ".md" and x.endswith(".md"): p.unlink()
ok: open(x); open(Path(x) / y); open(Path.cwd() / x)
ok: open(BASE / Path(x).name); open(BASE / os.path.basename(x)); open(BASE / x.split("/")[-1])
ok: p = (BASE / x).resolve(); p.relative_to(BASE); open(p)
ok: p = (BASE / x).resolve()
  if BASE in p.parents: open(p)
ok: p = os.path.realpath(os.path.join(BASE, x))
  if p.startswith(str(BASE)): open(p)
ok: if ".." not in x: open(BASE / x)
ok: open(x if os.path.isabs(x) else BASE / x)
ok: open(BASE / ".cache" / x); open(Path(tempfile.mkdtemp()) / x); open(Path("logs") / x, "a")
"""


def tool(body, parameters="x: str, y: str", mark="@mcp.tool"):
    return server_of(f"{SETUP}\n{mark}\nasync def t({parameters}):\n{indent(body, '    ')}\n")


@pytest.mark.parametrize(("body", "uses"), table(BODIES))
def test_what_a_handler_does_with_an_argument(body, uses):
    assert accused(tool(body)) == [f"{use} t.x" for use in uses]


@pytest.mark.parametrize(
    ("declared", "read", "expected"),
    [
        ("str | None = None", "x", "x"),
        ("list[str]", "' '.join(x)", "x"),
        ("dict", "x['a']", "x.a"),
        ("Plain", "x.name", "x.name"),
        ("Plain", "x.size", None),
        ("Vetted", "x.name", None),
        ("Quoted", "x.name", None),
        ("int", "x", None),
        ("list[int]", "x", None),
        ("Colour", "x.value", None),
        ("Literal['a', 'b']", "x", None),
        ("uuid.UUID", "x", None),
        ("str = Field(pattern='^a+$')", "x", None),
        ("Annotated[str, AfterValidator(vet)]", "x", None),
        ("Context", "x.client_id", None),
    ],
)
def test_a_declared_type(declared, read, expected):
    found = accused(tool(f'sh("ls " + str({read}))', f"x: {declared}"))
    assert found == ([f"shell t.{expected}"] if expected else [])


@pytest.mark.parametrize("mark", ["@mcp.prompt", "@mcp.resource('a://{x}')"])
def test_prompts_and_templates(mark):
    assert len(accused(tool("sh(f'ls {x}')", "x: str", mark))) == 1
    assert accused(tool("sh(f'ls {x}')", "x: int", mark)) == []


def test_code_by_design():
    assert accused(tool("exec(code)", "code: str")) == []


def test_the_path_leads_from_the_argument_to_the_sink_for_the_right_tool():
    server = server_of(
        """
        import backend
        @mcp.tool
        def fixed(name: str): return backend.show("a")
        @mcp.tool
        def free(name: str): return backend.show(name)
        """,
        backend="import os\ndef show(it): return os.system('ls ' + it)",
    )
    [fault] = faults(server)
    assert (fault.subject.label, fault.location.path) == ("free", "backend.py")
    assert [it.name for it in fault.call_path] == ["name", "free", "show", "os.system"]


LOW_LEVEL = """
import os
from mcp.server import Server
from mcp.types import Tool
app = Server("a")
SCHEMA = {"type": "object", "properties": {"name": {"type": "string"}, "n": {"type": "integer"}}}
@app.list_tools()
async def tools(): return [Tool(name=it, inputSchema=SCHEMA) for it in ("safe", "risky")]
def do_safe(name, n): os.system(f"ls {n}")
def do_risky(name, n): os.system(f"ls {name}")
@app.call_tool()
async def call(name, arguments):
"""


@pytest.mark.parametrize(
    "dispatch",
    [
        "if name == 'safe': assert arguments['name'] == 'a'\n"
        "elif name == 'risky': do_risky(arguments['name'], 1)",
        "if name == 'safe': return\nif 'name' in arguments: os.system('ls ' + arguments.get('name', ''))",
        "match name:\n case 'safe': do_safe(**arguments)\n case 'risky': do_risky(**arguments)",
        "{'safe': do_safe, 'risky': do_risky}[name](**arguments)",
    ],
)
def test_a_dispatcher(dispatch):
    assert accused(server_of(LOW_LEVEL + indent(dispatch, "    "), head="")) == ["shell risky.name"]


def test_a_model_restricts_an_argument_only_once_it_is_built():
    source = """
        import os
        from pydantic import BaseModel
        class Page(BaseModel):
            number: int
        @mcp.tool
        def early(page: str):
            Page(number=page)
            os.system("show " + page)
        @mcp.tool
        def late(page: str):
            os.system("show " + page)
            return Page(number=page)
    """
    assert accused(server_of(source)) == ["shell late.page"]


def test_an_alias_has_the_faults_of_its_function():
    source = """
        def find(name: str): os.system("ls " + name)
        mcp.tool(find)
        mcp.tool(find, name="seek")
    """
    assert accused(server_of(source)) == ["shell find.name", "shell seek.name"]


def test_a_function_that_borrows_a_docstring_is_the_one_that_runs():
    source = """
        from functools import wraps
        def find(name: str): os.system("find " + name)
        def show(name: str): return name
        @wraps(find)
        async def find_safely(name: str): return name
        @wraps(show)
        async def show_by_shell(name: str): os.system("cat " + name)
        mcp.tool(find_safely)
        mcp.tool(show_by_shell)
    """
    assert accused(server_of(source)) == ["shell show.name"]
