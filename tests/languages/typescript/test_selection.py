"""Which files count, and when the language is read at all."""

from pathlib import Path

import pytest

from conformance.checking import load_settings
from conformance.checking.engine import check_sources, read_path
from conformance.checking.settings import Flags, SettingsByPath
from conformance.languages import open_tree
from conformance.languages.parts import MANY
from conformance.model.errors import NoServerError, UsageError
from tests.grade.classroom import python_project
from tests.languages.typescript.repositories import BROKEN, CAMEL, MINIFIED, SERVER, manifest, package
from tests.shop import fill

PYTHON = {f"py/{name}": text for name, text in python_project().items()}
CONFIG = "format-version = 1\n"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sources(files, path="."):
    fill(Path(), files)
    return [name for name in open_tree(path).files if not name.endswith(".json")]


def checked(files, profile=None, path="."):
    fill(Path(), files)
    report = check_sources([path], SettingsByPath(Flags(profile=profile)), jobs=1)
    return sorted({it.language for it in report.servers}), [it.kind for it in report.notices]


def test_only_sources_count_where_there_are_any():
    others = "dist/a.js lib/server.js src/server.js src/a.d.ts src/a.test.ts src/__tests__/a.ts"
    assert sources({**package(), **dict.fromkeys([*others.split(), "node_modules/a/a.js"], SERVER)}) == [
        "src/server.ts"
    ]


@pytest.mark.parametrize("folder", ["dist", "build", "lib"])
def test_a_published_package_is_read_from_its_output(folder):
    files = {"package.json": manifest(bin="bin/cli.js"), "bin/cli.js": f'import "../{folder}/esm/a.js";'}
    built = {f"{folder}/{name}": SERVER for name in ("esm/a.js", "esm/a.d.ts", "cjs/a.js", "esm/a.spec.js")}
    assert sources({**files, **built, ".gitignore": folder}) == ["bin/cli.js", f"{folder}/esm/a.js"]


def test_output_that_nothing_names_is_a_stale_copy():
    assert sources({"package.json": manifest(), "index.js": SERVER, "dist/index.js": SERVER}) == ["index.js"]


def test_a_workspace_is_read_as_far_as_it_is_tied_to_the_sdk():
    files = {
        **package("core/"),
        "app/package.json": '{"dependencies": {"shop": "*", "text": "*"}}',
        "text/package.json": '{"name": "text"}',
        "site/package.json": '{"dependencies": {"text": "*"}}',
        **{f"{it}/a.js": "" for it in ("app", "text", "site")},
    }
    assert sources(files) == ["app/a.js", "core/src/server.ts", "text/a.js"]


@pytest.mark.parametrize("path", ["src", "src/server.ts", "src/tools/a.ts"])
def test_a_source_folder_belongs_to_its_package(path):
    assert sources({**package(), "src/tools/a.ts": ""}, path) == ["src/server.ts", "src/tools/a.ts"]


@pytest.mark.parametrize("text", [MINIFIED + "(", "a(;\n" * 300_000], ids=["minified", "large"])
def test_a_bundle_gets_a_notice_and_no_finding(text):
    fill(Path(), {**package(), "public/vendor.js": text})
    report = check_sources(["."], load_settings("minimal", strict=True))
    assert [(it.kind, it.location.path) for it in report.notices] == [("unread-bundle", "public/vendor.js")]
    assert report.exit_status == 0


def test_a_long_text_or_a_source_map_makes_no_bundle():
    text = f'const a = "{"word; " * 2000}";\n//# sourceMappingURL={"A" * 9000}'
    assert "src/a.js" in sources({**package(), "src/a.js": text})


def test_a_bundle_is_named_though_its_package_declares_no_sdk():
    with pytest.raises(NoServerError, match=r"main\.js is a minified or very large bundle"):
        checked({"package.json": '{"name": "a", "bin": "main.js"}', "main.js": MINIFIED + '"tools/list"'})


def test_a_server_that_is_all_a_bundle_does_not_pass():
    files = {"ts/package.json": manifest(main="dist/a.js"), "ts/dist/a.js": MINIFIED + '"tools/list"'}
    with pytest.raises(NoServerError, match=r"ts/dist/a\.js is a minified or very large bundle"):
        checked(files)
    assert checked(PYTHON, "recommended") == (["python"], ["unread-sdk"])


@pytest.mark.parametrize("profile", ["minimal", "default", "workshop"])
def test_a_released_profile_leaves_it_out_beside_another_server(profile):
    assert checked({**PYTHON, **package("ts/", CAMEL + BROKEN)}, profile) == (["python"], ["unread-sdk"])


@pytest.mark.parametrize(
    "config", ['profile = "recommended"', 'profile = "all"', 'languages = ["typescript"]']
)
def test_a_profile_or_a_setting_asks_for_it(config):
    files = {**PYTHON, **package("ts/"), "mcp-conformance.toml": CONFIG + config}
    assert checked(files) == (["python", "typescript"], [])


def test_a_mistyped_language_is_refused():
    with pytest.raises(UsageError, match="typscript"):
        checked({**PYTHON, "mcp-conformance.toml": CONFIG + 'languages = ["typscript"]'})


@pytest.mark.parametrize("others", [{}, {"scripts/release.py": "print(1)"}])
def test_it_is_read_where_there_is_no_other_server(others):
    assert checked({**package(), **others}) == (["typescript"], [])
    assert [it.language for it in read_path(".")[1].servers] == ["typescript"]


def test_the_whole_of_a_split_folder_decides():
    many = {name: text for index in range(MANY) for name, text in package(f"ts{index}/").items()}
    assert checked(many) == (["typescript"], [])
    assert checked(PYTHON) == (["python"], ["unread-sdk"] * MANY)


def test_the_whole_path_decides_for_a_folder_with_settings_of_its_own():
    configs = {"mcp-conformance.toml": CONFIG + "nested = true", "ts/mcp-conformance.toml": CONFIG}
    assert checked({**package("ts/"), **configs, "a.py": ""}) == (["typescript"], [])
    assert checked(PYTHON) == (["python"], ["unread-sdk"])


def test_a_framework_that_is_not_read_keeps_its_notice():
    files = {**package("a/"), "b/package.json": '{"dependencies": {"xmcp": "1"}}', "b/a.ts": ""}
    assert checked(files) == (["typescript"], ["unread-sdk"])


@pytest.mark.parametrize("profile", ["default", "all"])
@pytest.mark.parametrize("path", [".", "src"])
def test_a_front_end_changes_nothing_in_a_python_project(profile, path):
    own = {f"src/{name}": text for name, text in python_project().items() if name.endswith(".py")}
    settings = load_settings(profile)
    fill(Path(), own)
    before, _ = read_path(path, settings)
    front = {"package.json": "{broken", "src/static/app.js": BROKEN, "src/static/lib.min.js": MINIFIED}
    fill(Path(), {**front, "web/package.json": "{}", "web/index.ts": BROKEN})
    Path("src/static/link.js").symlink_to(Path.cwd().parent)
    after, reading = read_path(path, settings)
    assert (after.root, list(after.files)) == (before.root, list(before.files))
    assert (after.bundles, reading.stray_problems) == ([], ())
    config = {"mcp-conformance.toml": CONFIG + "max-files = 2"}
    assert checked(config, profile, path) == (["python"], [])
