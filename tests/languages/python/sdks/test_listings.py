"""Each fact equals what the real SDK serves, or is unknown."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from conformance.languages import read
from conformance.model.facts import Unknown
from conformance.source.tree import Tree
from tests.languages.python.sdks.servers import batch

SERVERS_PER_SDK = 25
# Left out on purpose: it would make an undescribed argument look described.
APPENDED = re.compile(r"\s*Provide (?:a value|as a JSON string) matching the following .*", re.DOTALL)


def plain_schema(schema, definitions, depth=0):
    """References resolved, without the titles that pydantic makes up."""
    if isinstance(schema, list):
        return [plain_schema(it, definitions, depth) for it in schema]
    if not isinstance(schema, dict) or depth > 8:
        return schema
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    kept = {key: it for key, it in schema.items() if key not in ("title", "$ref")}
    return {key: plain_schema(it, definitions, depth + 1) for key, it in kept.items()}


def words(text):
    return text if isinstance(text, Unknown) else " ".join((text or "").split())


def shape(schema, definitions):
    if isinstance(schema, Unknown):
        return schema
    return {key: it for key, it in plain_schema(schema, definitions).items() if key != "description"}


def output(schema):
    if not isinstance(schema, dict):
        return schema
    plain = plain_schema(schema, schema.get("$defs"))
    return {key: it for key, it in plain.items() if key != "$defs"}


def known_parts(value):
    """An Unknown at any depth makes the whole unknown."""
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return Unknown() if any(isinstance(known_parts(it), Unknown) for it in parts) else value


def without_nulls(record):
    return {key: it for key, it in (record or {}).items() if it is not None}


def our_facts(server):
    facts = {"instructions": server.instructions}
    for kind, items in (("tool", server.tools), ("prompt", server.prompts), ("resource", server.resources)):
        for item in (it for it in items if it.listed):
            key = (kind, item.uri if kind == "resource" else item.name)
            facts[*key, "name"], facts[*key, "description"] = item.name, words(item.description)
            for field in ("annotations", "icons", "meta"):
                facts[*key, field] = known_parts(getattr(item, field))
            facts[*key, "output"] = known_parts(output(getattr(item, "output_schema", None)))
            if kind == "resource":
                facts[*key, "is template"] = item.is_template
            for it in getattr(item, "arguments", ()):
                facts[*key, it.name, "description"] = words(it.description)
                facts[*key, it.name, "required"] = it.required
                if kind == "tool":
                    facts[*key, it.name, "schema"] = shape(it.schema, item.schema_extras.get("$defs"))
    return facts


def served_facts(served):
    facts = {"instructions": served.pop("instructions")}
    for kind, items in served.items():
        for item in items:
            uri = item.get("uri") or item.get("uriTemplate")
            key = ("resource", uri) if uri else (kind[:-1], item["name"])
            facts[*key, "name"], facts[*key, "description"] = item["name"], words(item["description"])
            facts[*key, "annotations"] = without_nulls(item.get("annotations"))
            facts[*key, "icons"] = [without_nulls(it) for it in item.get("icons") or ()]
            facts[*key, "meta"] = item.get("_meta") or item.get("meta") or {}
            facts[*key, "output"] = output(item.get("outputSchema"))
            if uri:
                facts[*key, "is template"] = "uriTemplate" in item
            for it in item.get("arguments") or ():
                facts[*key, it["name"], "description"] = words(APPENDED.sub("", it["description"] or ""))
                facts[*key, it["name"], "required"] = it["required"]
            schema = item.get("inputSchema", {})
            for name, entry in schema.get("properties", {}).items():
                facts[*key, name, "description"] = words(entry.get("description"))
                facts[*key, name, "required"] = name in schema.get("required", ())
                facts[*key, name, "schema"] = shape(entry, schema.get("$defs"))
    return facts


def is_refused(server):
    bindings = [it.binding for it in server.resources]
    return any(it.unmatched_variables or it.unmatched_parameters or it.invalid_expressions for it in bindings)


def compare(python, family, pin, folder, count=SERVERS_PER_SDK):
    """The differences, and the share of facts that are unknown."""
    sources = batch(family, pin, count)
    for name, source in sources.items():
        (folder / f"{name}.py").write_text(source)
    lister = Path(__file__).with_name("lister.py")
    subprocess.run([python, "-P", lister, folder], check=True, cwd=folder, timeout=300)
    differences, known = [], []
    for name, served in json.loads((folder / "served.json").read_text()).items():
        (server,) = read(Tree.of({"server.py": sources[name], "requirements.txt": pin})).servers
        if is_refused(server) != ("refused" in served):
            differences.append((name, "refused", is_refused(server), served.get("refused")))
        elif "refused" not in served:
            ours, theirs = our_facts(server), served_facts(served)
            for key in ours | theirs:
                known.append(not isinstance(ours.get(key), Unknown))
                if known[-1] and ours.get(key) != theirs.get(key):
                    differences.append((name, key, ours.get(key), theirs.get(key)))
    return differences, known.count(False) / len(known)


@pytest.mark.parametrize(("family", "pin"), [("mcp2", "mcp"), ("fastmcp", "fastmcp")])
def test_the_installed_sdks(family, pin, tmp_path):
    differences, unknown = compare(sys.executable, family, pin, tmp_path)
    assert differences == []
    assert unknown < 0.05


@pytest.mark.download
@pytest.mark.parametrize(
    ("family", "pins"),
    [
        ("mcp1", "mcp==1.30.0"),
        ("fastmcp", "fastmcp==2.14.7"),
        ("fastmcp", "fastmcp==3.4.16"),
        ("arcade", "arcade-mcp-server==1.32.1"),
        ("adk", "google-adk==2.17.1 mcp==2.4.1"),
    ],
)
def test_other_sdks(family, pins, tmp_path):
    uv, python = Path(sys.executable).with_name("uv"), tmp_path / "env/bin/python"
    subprocess.run([uv, "venv", "-q", "--python", sys.executable, tmp_path / "env"], check=True)
    subprocess.run([uv, "pip", "install", "-q", "--python", python, *pins.split()], check=True)
    differences, unknown = compare(python, family, "\n".join(pins.split()), tmp_path)
    assert differences == []
    assert unknown < 0.1
