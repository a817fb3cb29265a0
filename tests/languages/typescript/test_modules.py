import json

import pytest

from conformance.languages import named
from conformance.languages.typescript.manifests import project_of
from conformance.languages.typescript.modules import Resolver
from conformance.languages.version_ranges import Sides, admits
from conformance.model.facts import Unknown
from conformance.model.spans import Edit
from conformance.source.tree import Tree

SDK = "@modelcontextprotocol/sdk"
SOURCES = "app/src/main.ts app/src/a.ts app/src/b.cjs app/src/c.mts app/src/tools/index.js app/src/data.json"
WORKSPACE = {
    **dict.fromkeys([*SOURCES.split(), "core/src/index.ts", "core/src/more/x.ts"], ""),
    "app/src/vendor.min.js": "",
    "base.json": '{"compilerOptions": {/* a comment */ "paths": {"@/*": ["app/src/*"],},}} // "more"',
    "app/tsconfig.json": '{"extends": "../base", "compilerOptions": {"outDir": "made"}}',
    "app/package.json": json.dumps(
        {
            "bin": {"app": "made/main.js"},
            "scripts": {"start": "node src/b.cjs --port 1", "lint": "node src/a.ts"},
            "imports": {"#own/*": {"node": "./made/*.js"}, "#dependency": "zod"},
        }
    ),
    "core/package.json": json.dumps(
        {"name": "@shop/core", "exports": {".": {"types": "./dist/index.d.ts"}, "./*": "./dist/more/*.js"}}
    ),
}


@pytest.mark.parametrize(
    ("specifier", "found"),
    [
        ("./a.js", "app/src/a.ts"),
        ("./a", "app/src/a.ts"),
        ("./a.ts", "app/src/a.ts"),
        ("./b.cjs", "app/src/b.cjs"),
        ("./c.mjs", "app/src/c.mts"),
        ("./tools", "app/src/tools/index.js"),
        ("./tools/", "app/src/tools/index.js"),
        ("./data.json", "app/src/data.json"),
        ("../package.json", "app/package.json"),
        ("../made/a.js", "app/src/a.ts"),
        ("@/tools", "app/src/tools/index.js"),
        ("#own/a", "app/src/a.ts"),
        ("@shop/core", "core/src/index.ts"),
        ("@shop/core/x", "core/src/more/x.ts"),
        ("#dependency", "zod"),
        ("node:fs/promises", "fs/promises"),
        (f"npm:{SDK}@1.2.0/types.js", f"{SDK}/types.js"),
        ("./vendor.min.js", "./vendor.min.js"),
        ("./gone.js", None),
        ("../../../outside.js", None),
    ],
)
def test_an_import_is_resolved(specifier, found):
    tree = Tree.of(WORKSPACE)
    assert Resolver(tree).resolve(tree.files["app/src/main.ts"], specifier) == tree.files.get(found, found)


def test_a_base_url_and_a_circle_of_configurations():
    config = '{"extends": "./tsconfig.json", "compilerOptions": {"baseUrl": "src"}}'
    tree = Tree.of({"tsconfig.json": config, "src/a/b.ts": "", "c.ts": ""})
    assert Resolver(tree).resolve(tree.files["c.ts"], "a/b").name == "src/a/b.ts"


def test_entry_points_are_mapped_back_to_their_sources():
    tree = Tree.of(WORKSPACE)
    project = project_of(tree, tree.files["app/src/a.ts"])
    assert [it.name for it in project.entry_points] == ["app/src/main.ts", "app/src/b.cjs"]
    assert [it.name for it in project.files] == sorted(SOURCES.split()[:-1])


def project(manifest, **others):
    tree = Tree.of({"app/package.json": manifest, "app/a.ts": "", **others})
    return project_of(tree, tree.files["app/a.ts"])


PNPM = """importers:
  .:
    dependencies:
      zod:
        specifier: ^3.0.0
        version: 3.0.1
  app:
    dependencies:
      zod:
        specifier: ^4.1
        version: 4.2.3(peer@1.0.0)
"""
NPM = {"node_modules/zod": {"version": "3.0.1"}, "app/node_modules/zod": {"version": "4.2.3"}}


@pytest.mark.parametrize(
    ("name", "text", "version"),
    [
        ("package-lock.json", json.dumps({"packages": NPM}), "4.2.3"),
        ("app/package-lock.json", '{"dependencies": {"zod": {"version": "4.2.3"}}}', "4.2.3"),
        ("pnpm-lock.yaml", PNPM, "4.2.3"),
        ("yarn.lock", 'zod@^3:\n  version "3.0.1"\n\nzod@^4.0.0, zod@^4.1:\n  version "4.2.3"\n', "4.2.3"),
        ("yarn.lock", '"zod@npm:^3":\n  version: 3.0.1\n\n"zod@npm:^4.1":\n  version: 4.2.3\n', "4.2.3"),
        ("bun.lock", '"zod": ["zod@3.0.1", ""],\n"app/zod": ["zod@4.2.3", ""],', "4.2.3"),
        ("package-lock.json", "[broken", "4.1.0"),
    ],
)
def test_a_version_comes_from_the_lock_file_or_else_the_manifest(name, text, version):
    found = project('{"name": "app", "dependencies": {"zod": "^4.1"}}', **{name: text})
    assert (found.version_of("zod"), found.version_of("other")) == (version, None)


@pytest.mark.parametrize("names", [["a"], ["a", "b"], ["b", "a"], ["b", "a", "c"]])
def test_a_manifest_stays_valid_without_a_declaration(names):
    found = project(json.dumps({"a": 1, "dependencies": dict.fromkeys(names, "^1")}, indent=2))
    [declared] = found.requirement(["a"]).declared
    left = json.loads(found.manifest.edited([Edit(declared.location, "")]).text)
    assert list(left["dependencies"]) == [it for it in names if it != "a"]


def test_a_broken_manifest_is_named_and_declares_what_is_unknown():
    found = project('{"dependencies": {')
    assert [it.kind for it in found.problems] == ["truncated"]
    assert isinstance(found.requirement([SDK]).declared, Unknown)


@pytest.mark.parametrize(
    ("declared", "sides"),
    [
        ("^1.2.3", Sides(True, True)),
        ("^1.5.0", Sides(False, True)),
        ("^0.6.0", Sides(True, False)),
        ("~1.4.1", Sides(True, False)),
        ("1.4.x", Sides(True, False)),
        ("1", Sides(True, True)),
        ("1.5.0", Sides(False, True)),
        (">= 1.0.0 < 1.5.0", Sides(True, False)),
        ("1.0 - 1.5", Sides(True, True)),
        ("~1.2 || ^2", Sides(True, True)),
        ("*", Sides(True, True)),
        ("latest", None),
        ("workspace:*", None),
        ("github:a/b", None),
    ],
)
def test_a_range_is_read_as_npm_reads_it(declared, sides):
    assert admits(declared, "1.5.0", named("typescript")) == sides
