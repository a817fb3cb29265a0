"""What a project keeps outside its code: data files and entry points."""

import pytest

from conformance.languages import LANGUAGES, read
from conformance.source.tree import Tree
from conformance.source.walk import Skips
from tests.languages.python.support import HEAD, UNKNOWN, server_of, standing

IMPORTS = """\
import glob, json, pkgutil, tomllib, yaml
from importlib import resources
from pathlib import Path
HERE = Path(__file__).parent
"""
DATA = {
    "kit/__init__.py": "",
    "kit/a.json": '["alpha"]',
    "kit/deep/b.json": '["beta"]',
    "kit/c.yaml": "base: &base {names: [gamma], since: 2024-01-01}\nown: {<<: *base}",
    "kit/d.toml": 'names = ["delta"]',
    "kit/broken.yaml": "[a",
    "kit/doubling.yaml": "a0: &a0 {x: 1}\n"
    + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(40)),
}


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("[n for p in (HERE / 'kit').glob('*.json') for n in json.loads(p.read_text())]", ["alpha"]),
        ("[n for p in HERE.rglob('*.json') for n in json.load(p.open())]", ["alpha", "beta"]),
        ("[n for p in glob.glob(f'{HERE}/kit/*/*.json') for n in json.load(open(p))]", ["beta"]),
        ("[p.name for p in (HERE / 'kit').iterdir() if p.is_dir()]", ["deep"]),
        ("yaml.safe_load((resources.files('kit') / 'c.yaml').read_text())['own']['names']", ["gamma"]),
        ("tomllib.load(open(HERE / 'kit/d.toml', 'rb'))['names']", ["delta"]),
        ("json.loads(pkgutil.get_data('kit', 'a.json'))", ["alpha"]),
        ("json.loads(resources.read_text('kit', 'a.json'))", ["alpha"]),
        ("yaml.safe_load(open(HERE / 'kit/broken.yaml'))", [f"{UNKNOWN}?"]),
        ("yaml.safe_load(open(HERE / 'kit/doubling.yaml'))", [f"{UNKNOWN}?"]),
        ("[p.stem for p in (HERE / 'later').glob('*.json')]", [f"{UNKNOWN}?"]),
        ("[p.stem for p in HERE.parent.glob('*.json')]", [f"{UNKNOWN}?"]),
    ],
)
def test_names_come_from_data_files(tmp_path, names, expected):
    source = f"{HEAD}{IMPORTS}for name in {names}:\n    mcp.tool(one, name=name)\n"
    for name, text in {**DATA, "server.py": source}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (server,) = read(Tree.open(tmp_path, Skips(), LANGUAGES)).servers
    assert standing(server) == expected


MANIFESTS = {
    "pyproject.toml": '[project.entry-points."demo.tools"]\nadd = "extra:add"',
    "setup.cfg": "[options.entry_points]\ndemo.tools =\n    add = extra:add",
    "setup.py": "setup(entry_points={'demo.tools': ['add = extra:add [fast]']})",
    "demo-1.dist-info/entry_points.txt": "[demo.tools]\nadd = extra:add",
}


def plugged(points, manifest):
    source = f"from importlib.metadata import entry_points\nfor it in {points}:\n    mcp.tool(it.load())"
    return standing(server_of(source, extra="def add(): ...", **{manifest: MANIFESTS[manifest]}))


@pytest.mark.parametrize("manifest", MANIFESTS)
@pytest.mark.parametrize(
    "points", ["entry_points(group='demo.tools')", "entry_points().select(group='demo.tools')"]
)
def test_own_entry_points_are_loaded(points, manifest):
    assert plugged(points, manifest) == ["add"]


def test_a_group_that_the_project_does_not_declare_is_unknown():
    assert plugged("entry_points(group='other')", "pyproject.toml") == [f"{UNKNOWN}?"]
