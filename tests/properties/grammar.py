"""Seeded generators: Python projects drawn from a grammar, and manifests with slips in them."""

import re
import textwrap
import warnings

from tests.properties.programs import PRELUDE, VALUES

NAMES = ("a", "b", "c", "fn", "Model", "helper", "os", "sys")
EXPRESSIONS = """
E + E; E % E; E * E; E | E; E / E; E in E; E == E; E < E; E is E; E and E; E or E; not E; -E; E if E else E
E[E]; E[E:E]; E[E, E]; [E, *E]; (E, E); {E: E, **E}; {E, E}; f"{N!r:{N}}a{N}"; (N := E); lambda N=E: E
[E for N in E if E]; {E: E for N in E}; (E for N, N in E); N(E); N(*E, **E); N(E, a=E); N.a; N.a(E); N.fn(E)
N.update(E); N.append(E); N.pop(E); N.get(E, E); N.items(); N.format(E); N.join(E); N.__dict__; super().a(E)
getattr(E, E); setattr(E, E, E); dir(E); vars(E); dir(); type(E); isinstance(E, E); sorted(E); str(E); dict(E)
globals().update(E); locals().update(E); inspect.getmembers(E); functools.wraps(E)(E); print(E, file=E)
open(E, E); eval(E); os.system(E); os.path.join(E, E); os.environ.get(E, E); subprocess.run(E, shell=E)
subprocess.Popen(*E); sys.stdout.write(E); os.write(E, E); logging.basicConfig(stream=E, level=E, handlers=E)
logging.getLogger(E).info(E); logging.StreamHandler(E); sqlite3.connect(E).execute(E); time.sleep(E)
pathlib.Path(E).read_text(); threading.Thread(target=E, args=E).start(); app.tool(E); app.run(E, host=E)
official.run(transport=E); sys.modules[__name__]; sys.exit(E); os.system(); open(); re.fullmatch(E, E)
"""
STATEMENTS = """
E; E; N = E; N = N = E; N, *N = E; N: E = E; N += E; N.a = E; N[E] = E; del N; del N[E]; globals()[E] = E
return E; return; yield E; await E; raise E; raise; assert E, E; global N; nonlocal N; break; continue
import helper; from helper import *; from helper import N; from . import N; import server as N
from os import *
__all__ = E; sys.stdout = E; locals()[E] = E
if E:B; if E:Belse:B; for N in E:B; for N, N in E:Belse:B; while E:B; with E as N:B
if __name__ == '__main__':B
try:Bexcept E as N:B; try:Bfinally:B; try:Bexcept* E:B; def N(a, b=E, *c, **fn):B
async def N(a: E, /, *, b=E):B
class N:B; class N(E):B; class N(enum.Enum):B; class N(BaseModel):B; class N(metaclass=E):B; @E|def N(self):B
@app.tool|def N(a: str, b: E = E):B; @official.tool()|async def N(a: str, c: list) -> E:B
def __init__(self, a):B
@app.resource('a://{a}')|def N(a):B; @low.call_tool()|async def N(a, b):B; @low.list_tools()|async def N():B
match E:| case [N, *_] if E: E| case {'a': N}: E| case Model(a=1) as N: E
"""
_IMPORTS = "import fastmcp, logging, os, re, sqlite3, subprocess, sys, threading, time\n"


def _forms(table):
    return re.split("; |\n", table.strip())


def _expression(random, depth):
    if depth == 0 or random.random() < 0.4:
        return random.choice(NAMES if random.random() < 0.5 else VALUES)
    return f"({_filled(random.choice(_forms(EXPRESSIONS)), random, depth)})"


def _filled(form, random, depth):
    def part(match):
        if match[0] == "N":
            return random.choice(NAMES)
        if match[0] == "E":
            return _expression(random, depth - 1)
        return "\n" + textwrap.indent("".join(_statement(random, depth - 1) for _ in range(3)), "    ")

    return re.sub(r"\b[EN]\b|(?<=:)B", part, form)


def _statement(random, depth):
    forms = [it for it in _forms(STATEMENTS) if depth > 2 or ":B" not in it]
    return _filled(random.choice(forms).replace("|", "\n"), random, depth).rstrip() + "\n"


def _module(random, length):
    statements = []
    while len(statements) < length:
        statement = _statement(random, 4)
        try:
            with warnings.catch_warnings(action="ignore"):
                compile(f"{' = '.join(NAMES)} = 0\n{statement}", "", "exec")
        except (SyntaxError, ValueError):
            continue
        statements.append(statement)
    return "".join(statements)


def project(random):
    """Two modules that compile, and may import each other."""
    return {
        "server.py": PRELUDE + _IMPORTS + _module(random, 10) + "app.run()\n",
        "helper.py": _IMPORTS + _module(random, 4),
    }


MANIFESTS = {
    "pyproject.toml": """[project]
name = "shop"
requires-python = ">=3.11"
dynamic = ["dependencies"]
dependencies = ["fastmcp>=2,<3", "mcp[cli]==1.9; python_version > '3'"]
optional-dependencies = { extra = ["mcp"] }
scripts = { shop = "server:app.run" }
entry-points = { plugins = { a = "server:app" } }
[dependency-groups]
dev = ["mcp", { include-group = "dev" }]
[tool.setuptools]
dynamic = { dependencies = { file = ["requirements.txt"] } }
package-dir = { "" = "src" }
[tool.poetry]
dependencies = { python = "^3.11", fastmcp = { version = "^2.1", extras = ["a"] }, mcp = "~1.2" }
scripts = { shop = { callable = "server:app" } }
""",
    "requirements.txt": "-r requirements.txt\n-e git+file:///a#egg=mcp\nfastmcp==2.1 \\\n"
    " --hash=a:1\nmcp~=1.2 # a\n",
    "setup.py": 'from setuptools import setup\nA = ["mcp>=1"]\n'
    'setup(install_requires=A, extras_require={"a": ["b"]},'
    ' entry_points={"console_scripts": ["shop = server:app"]})\n',
    "setup.cfg": "[options]\ninstall_requires =\n  fastmcp>=2\n[options.entry_points]\n"
    "console_scripts =\n  a = server:app\n",
    "Pipfile": '[packages]\nfastmcp = "*"\nmcp = { version = ">=1.2", extras = ["cli"] }\n',
    "uv.lock": 'version = 1\n[[package]]\nname = "fastmcp"\nversion = "2.1.0"\nsource = { editable = "." }\n',
    "pom.xml": "<project><parent><groupId>a</groupId><artifactId>b</artifactId><version>1</version>"
    "<relativePath>pom.xml</relativePath></parent><modules><module>.</module></modules>"
    "<properties><v>1.2.0</v><w>${v}</w><maven.compiler.release>17</maven.compiler.release></properties>"
    "<dependencies><dependency><groupId>io.quarkiverse.mcp</groupId><artifactId>quarkus-mcp-server-stdio"
    "</artifactId><version>${w}</version><scope>compile</scope></dependency></dependencies></project>",
    "build.gradle": "ext { v = '1.2.0' }\njava { sourceCompatibility = 17 }\ndependencies {\n"
    ' implementation "io.quarkiverse.mcp:quarkus-mcp-server-stdio:${v}"\n implementation libs.bundles.all\n'
    " implementation group: 'a', name: 'b', version: '1'\n implementation(libs.mcp)\n}\n",
    "gradle/libs.versions.toml": '[versions]\nv = "1.2.0"\nw = { strictly = "1" }\n[libraries]\n'
    'mcp = { module = "io.quarkiverse.mcp:quarkus-mcp-server-stdio", version.ref = "v" }\nb = "a:b:1"\n'
    'c = { group = "a", name = "c", version = "1" }\n[bundles]\nall = ["mcp", "b"]\n',
    "src/main/resources/application.properties": "a=${b:1}\nb=${a}\n"
    "quarkus.log.console.enable=true\nc=\\u0041\\\n d\n",
    "src/main/resources/application.yml": 'a: &a ["b"]\n'
    'quarkus: { log: { console: { enable: "true" } }, c: *a }\n',
}
_SERVERS = {
    "server.py": "from fastmcp import FastMCP\napp = FastMCP()\napp.run()\n",
    "src/main/java/B.java": "class B { @io.quarkiverse.mcp.server.Tool void b() {} }",
}
_PIECE = re.compile(r"""\[[^][\n]*\]|\{[^{}\n]*\}|"[^"\n]*"|'[^'\n]*'|(?<=>)[^<]+|[\w.]+""")
_SHORT_SLIPS = r"""
1 true [] {} [1] [[]] [{}] {a=1} {version=1} {file=1} "" ":" "a:" "." "mcp==" "mcp===a" "^" "~" "^a.b" "*"
"mcp>=1.*" "../.." ${w} ${w}${w} ${ % \u \ None 1979-05-27 1e999 ² "²" [1,) &a *a
"""
_SLIPS = [
    *_SHORT_SLIPS.split(),
    "",
    "9" * 5000,
    '"mcp==' + "9" * 5000 + '"',
    '"^' + "9" * 5000 + '"',
    "[" * 2000 + "]" * 2000,
    '"\\u0000"',
]


def slipped_manifest(name, random):
    """A server beside that manifest, in which a few values are of the wrong kind."""
    text = MANIFESTS[name]
    for _ in range(random.randint(1, 2)):
        pieces = [it for start in range(0, len(text), 7) if (it := _PIECE.search(text, start))]
        piece = random.choice(pieces)
        text = text[: piece.start()] + random.choice(_SLIPS) + text[piece.end() :]
    is_java = name.startswith(("pom", "build", "gradle", "src"))
    server = "src/main/java/B.java" if is_java else "server.py"
    beside = "build.gradle" if is_java else "pyproject.toml" if name == "uv.lock" else name
    return {
        server: _SERVERS[server],
        **({} if name == "pom.xml" else {beside: MANIFESTS[beside]}),
        name: text,
    }
