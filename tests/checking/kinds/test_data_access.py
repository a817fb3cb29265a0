import pytest

from conformance.model.patterns import matches
from tests.checking.support import BROKEN, call, check, code, server, tool

OPEN = call("builtins.open")
MAPPER = "com.fasterxml.jackson.databind.ObjectMapper"


def access(*calls):
    return check(server(code=code({"adapter.handle": calls}))).rules["adapter-data-access"]


@pytest.mark.parametrize(
    ("pattern", "name", "expected"),
    [
        ("a.*", "a.b", True),
        ("a.*", "a.b.c", False),
        ("a.**.z", "a.z", True),
        ("a.**.z", "a.b.c.z", True),
        ("a.**", "ab.c", False),
        ("{a,b.c}.r*", "b.c.read", True),
        ("a.b", "axb", False),
    ],
)
def test_patterns(pattern, name, expected):
    assert matches(name, (pattern,)) is expected


LOADING = """
java.nio.file.Files.readString java.io.FileReader.new java.lang.Class.getResourceAsStream
java.sql.PreparedStatement.executeQuery java.net.http.HttpClient.send java.lang.ProcessBuilder.start
io.quarkus.hibernate.orm.panache.PanacheRepository.listAll
org.springframework.data.jpa.repository.JpaRepository.findAll
org.eclipse.microprofile.rest.client.inject.RegisterRestClient.forecast
builtins.open sqlite3.connect sqlite3.connect.cursor.execute sqlite3.Connection.execute httpx.AsyncClient.get
requests.Session.post pathlib.Path.read_text importlib.resources.files.joinpath.read_text pandas.read_csv
subprocess.run urllib.request.urlopen sqlalchemy.orm.Session.query
"""
NOT_LOADING = """
java.nio.file.Files.exists java.io.File.new java.net.http.HttpClient.newHttpClient json.dumps json.load
yaml.safe_load csv.reader pathlib.Path.exists httpx.AsyncClient httpx.get.json.get
requests.Session.headers.get
redis.Redis.get boto3.client.get_object sqlalchemy.create_engine urllib.parse.quote os.environ.get
builtins.open.read urllib3.util.request
"""


@pytest.mark.parametrize("callee", LOADING.split())
def test_loading(callee):
    assert access(call(callee)) == "fail"


@pytest.mark.parametrize("callee", NOT_LOADING.split())
def test_not_loading(callee):
    assert access(call(callee)) == "pass"


@pytest.mark.parametrize(
    ("argument", "status"), [("java.io.File", "fail"), ("java.lang.String", "pass"), ("", "unknown")]
)
def test_a_mapper_loads_only_from_a_file(argument, status):
    assert access(call(f"{MAPPER}.readTree", argument)) == status


def test_only_an_unmistakable_unresolved_call_is_unknown():
    assert access(call("read_text", kind="unresolved")) == "unknown"
    assert access(call("get", kind="unresolved")) == "pass"


def test_each_site_is_reported_with_its_path():
    functions = {
        "adapter.handle": ["adapter.helper", "store.find"],
        "adapter.helper": [OPEN, "adapter.handle"],
        "adapter.init": [OPEN],
        "adapter.unused": [OPEN],
        "store.find": [OPEN],
    }
    findings = check(server(code=code(functions))).findings
    assert [[step.name for step in found.call_path] for found in findings] == [
        ["adapter.handle", "adapter.helper", "builtins.open"],
        ["adapter.init", "builtins.open"],
    ]


@pytest.mark.parametrize(
    ("functions", "status"),
    [
        ({"store.find": [], "store.init": [OPEN]}, "pass"),
        ({"store.find": ["disk.rows"], "disk.rows": [], "disk.init": [OPEN]}, "pass"),
        ({"store.find": [call("builtins.sorted"), call("lower", kind="unresolved")]}, "fail"),
        ({"store.find": [], "adapter.init": [OPEN]}, "fail"),
        ({"store.find": [call("redis.Redis.get")]}, "unknown"),
        ({"store.find": [call("execute", kind="unresolved")]}, "unknown"),
        ({"store.find": [], "adapter.init": ["disk.rows"], "disk.rows": [OPEN]}, "unknown"),
        ({"adapter.handle": [OPEN], "store.find": [OPEN]}, "fail"),
        ({"adapter.handle": [call("find_owner", kind="unresolved")]}, "unknown"),
    ],
)
def test_delegation(functions, status):
    built = code({"adapter.handle": ["store.find"]} | functions)
    assert check(server(code=built)).rules["adapter-delegates"] == status


@pytest.mark.parametrize("unread", [{"problems": (BROKEN,)}, {"tools": (tool(handler=None),)}])
def test_an_unread_part_may_be_the_one_that_delegates(unread):
    assert check(server(code=code({"adapter.handle": []}), **unread)).rules["adapter-delegates"] == "unknown"
