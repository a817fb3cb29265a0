"""Generated submissions, and the marks that the documented formula gives them."""

import io
import tarfile
import unicodedata
import zipfile

POM = """<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>shop</artifactId>
<version>1</version><dependencies>{}</dependencies></project>"""
QUARKUS = """<dependency><groupId>io.quarkiverse.mcp</groupId>
<artifactId>quarkus-mcp-server-stdio</artifactId><version>1.6.0</version></dependency>"""
JAVA = "src/main/java/shop/"
# With no required tool, eleven rules weigh 2 x 1.5 + 3 x 1 + 6 x 0.5.
# Each defect loses a share of some: there are two tools.
TOTAL = 9
LOST = {
    "camel": 1.5 / 2,
    "undescribed": 1 / 2,
    "bare-argument": 1 / 2,
    "no-template": 0.5 + 0.5 + 0.5,
    "undeclared": 0.5,
    "reads-file": 1.5,
}


def expected(*defects):
    return round(10 * (TOTAL - sum(LOST[each] for each in defects)) / TOTAL, 2)


def python_project(*defects):
    argument = 'Annotated[str, Field(description="Exact service name")]'
    second = "str" if "bare-argument" in defects else argument
    template = '''
@mcp.resource("service://{name}")
def record(name: str) -> str:
    """The full record of one service."""
    return store.find(name)
'''
    server = f'''from typing import Annotated
from fastmcp import FastMCP
from pydantic import Field
import store
mcp = FastMCP("shop")

@mcp.tool
def find_service(name: {argument}) -> str:
    """Look one service up by its exact name."""
    return store.find(name)

@mcp.tool
def {"getOwner" if "camel" in defects else "get_owner"}(name: {second}):
    {"" if "undescribed" in defects else repr("Give the team that runs a service.")}
    return {"open('owners.txt').read()" if "reads-file" in defects else "store.find(name)"}
{"" if "no-template" in defects else template}'''
    needs = "" if "undeclared" in defects else '"fastmcp>=2"'
    return {
        "pyproject.toml": f'[project]\nname = "shop"\nversion = "1"\ndependencies = [{needs}]\n',
        "server.py": server,
        "store.py": "def find(name):\n    return open('data.json').read()\n",
    }


def java_project(*defects):
    argument = '@ToolArg(description = "Exact service name")'
    read = 'java.nio.file.Files.readString(java.nio.file.Path.of("data.json"))'
    template = """@ResourceTemplate(uriTemplate = "service://{name}",
        description = "The full record of one service.")
    String record(String name) throws Exception { return store.find(name); }"""
    adapter = f"""package shop;
import io.quarkiverse.mcp.server.*;
public class Shop {{
    Store store = new Store();
    @Tool(name = "find_service", description = "Look one service up by its exact name.")
    String find({argument} String name) throws Exception {{ return store.find(name); }}
    @Tool(name = "{"getOwner" if "camel" in defects else "get_owner"}"
        {"" if "undescribed" in defects else ', description = "Give the team that runs a service."'})
    String owner({"" if "bare-argument" in defects else argument} String name) throws Exception {{
        return {read if "reads-file" in defects else "store.find(name)"};
    }}
    {"" if "no-template" in defects else template}
}}
"""
    store = (
        f"package shop;\nclass Store {{ String find(String name) throws Exception {{ return {read}; }} }}\n"
    )
    pom = POM.format("" if "undeclared" in defects else QUARKUS)
    return {"pom.xml": pom, f"{JAVA}Shop.java": adapter, f"{JAVA}Store.java": store}


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


class _Unflagged(zipfile.ZipInfo):
    """An entry whose name is these very bytes, as old archivers write it."""

    def _encodeFilenameFlags(self):
        return self.filename.encode("cp437"), self.flag_bits


def zipped(files):
    """A name given as bytes is written without the UTF-8 flag."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            if isinstance(name, bytes):
                info = _Unflagged(name.decode("cp437"))
            else:
                info = name if isinstance(name, zipfile.ZipInfo) else zipfile.ZipInfo(name)
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def tarred(files, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(as_bytes(content))
            archive.addfile(info, io.BytesIO(as_bytes(content)))
    return buffer.getvalue()


def encrypted(files):
    data = bytearray(zipped(files))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    return bytes(data)


PACKINGS = (
    lambda files: {"tp.zip": zipped(files)},
    lambda files: {"rendu.zip": zipped({**under("TP 1/shop", files), "__MACOSX/TP 1/._server.py": b"\0\5"})},
    lambda files: {"tp.tar.gz": tarred(under("./shop", files))},
    lambda files: {"all.zip": zipped({"code.zip": zipped(under("shop", files)), "report.pdf": b"%PDF"})},
    lambda files: files,
)
SPELLINGS = (
    lambda name: name,
    lambda name: name.encode(),
    lambda name: name.encode("cp850"),
    lambda name: unicodedata.normalize("NFD", name),
)
DEFECTS = (
    (),
    ("camel",),
    ("undescribed", "bare-argument"),
    ("no-template",),
    ("undeclared", "camel"),
    ("reads-file",),
    tuple(LOST),
)
FIRST_NAMES = ("Éloïse", "François", "Zoë", "Ângela", "Noël", "Søren")
LAST_NAMES = ("Lefèvre", "O'Neil", "Müller", "Da Silva")


def moodle_class():
    """The zip of a class of 30, and for each name its score, or words of why it has none."""
    good, entries, outcomes = python_project(), {}, {}

    def hand_in(name, number, files, spelling=SPELLINGS[0], joint="/"):
        for file, content in files.items():
            entries[spelling(f"{name}_{number}_assignsubmission_file{joint}{file}")] = content

    for rank in range(22):
        name, defects = f"{FIRST_NAMES[rank % 6]} {LAST_NAMES[rank // 6]}", DEFECTS[rank % 7]
        files = PACKINGS[rank % 5]((java_project if rank % 2 else python_project)(*defects))
        hand_in(
            name, 100 + rank, files, SPELLINGS[rank % 4], ("/", "_/", "_")[rank % 3 if rank % 5 < 4 else 0]
        )
        outcomes[name] = expected(*defects)
    for number, defects in ((201, ()), (202, ("camel",))):
        hand_in("Léa Martin", number, {"tp.zip": zipped(java_project(*defects))})
        outcomes[f"Léa Martin ({number})"] = expected(*defects)
    copies = under("shop", good) | under("other", java_project())
    unmarked = {
        "Tom Tronqué": ({"tp.zip": zipped(good)[:200]}, "cut short"),
        "Rita Rar": ({"tp.rar": b"Rar!\x1a\x07\x00"}, "RAR"),
        "Paul Passe": ({"tp.zip": encrypted(good)}, "password"),
        "Eva Escape": ({"tp.zip": zipped({"../../escaped.py": "", **good})}, "leads out"),
        "=1+1 <b>Pdf": ({"report.pdf": b"%PDF"}, "no MCP server"),
        "Dora Double": ({"tp.zip": zipped(copies)}, "several possible servers"),
    }
    for number, (name, (files, why)) in enumerate(unmarked.items(), 300):
        hand_in(name, number, files)
        outcomes[name] = why
    return zipped(entries), outcomes
