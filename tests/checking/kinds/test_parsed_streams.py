"""An adapter that parses a stream loads data, wherever the stream was opened."""

import pytest

from conformance.checking import check_sources, load_settings
from conformance.source.tree import Tree

JAVA = """import io.quarkiverse.mcp.server.*; import java.io.*;
import com.fasterxml.jackson.databind.ObjectMapper; import com.google.gson.Gson;
class Adapter {
  Store store; ObjectMapper mapper; Gson gson;
  @Tool String find(String text) throws Exception { BODY }
}
class Store {
  InputStream stream() { return getClass().getResourceAsStream("/a.json"); }
  String text() throws Exception { return new String(stream().readAllBytes()); }
}"""
PYTHON = """import io, json, boto3, store
from fastmcp import FastMCP
mcp = FastMCP("shop")
@mcp.tool
def find(text: str):
    BODY
"""


def found_in(files):
    findings = check_sources(Tree.of(files), load_settings()).findings
    return [each.found for each in findings if each.rule == "adapter-data-access"]


@pytest.mark.parametrize(
    ("body", "loads"),
    [
        ("return mapper.readTree(store.stream()).toString();", True),
        ("try (var in = store.stream()) { return mapper.readValue(in, String.class); }", True),
        ("return gson.fromJson(new InputStreamReader(store.stream()), String.class);", True),
        ("return mapper.readTree(store.text()).toString();", False),
        ("return gson.fromJson(store.text(), String.class);", False),
        ("Reader in = new StringReader(store.text()); return gson.fromJson(in, String.class);", False),
        ("return mapper.readTree(System.in).toString();", False),
    ],
)
def test_java(body, loads):
    found = found_in({"Adapter.java": JAVA.replace("BODY", body)})
    assert [each.startswith("a stream read through") for each in found] == [True] * loads


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return json.load(store.stream())", ["a stream read through json.load"]),
        ("with store.stream() as file: return json.load(file)", ["a stream read through json.load"]),
        ("return json.load(open('a.json'))", ["file access through builtins.open"]),
        ("return json.loads(store.text())", []),
        ("return json.load(io.StringIO(store.text()))", []),
        ("return json.load(boto3.client('s3').get_object(Key=text)['Body'])", []),
    ],
)
def test_python(body, expected):
    store = "def stream(): return open('a.json')\ndef text(): return stream().read()"
    assert found_in({"server.py": PYTHON.replace("BODY", body), "store.py": store}) == expected
