import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import conformance
from conformance import languages
from conformance.checking import isolation, load_settings
from conformance.cli import main
from conformance.languages import open_tree
from conformance.workers import cache
from tests.shop import HEAD, JAVA, SERVER, fill

SAMPLES = Path(__file__).parents[2] / "sample_servers"
RUN = '\n\nif __name__ == "__main__":\n    mcp.run()\n'
NOISY = SERVER.replace("    return", '    print("looking")\n    return') + RUN  # a finding with a fix
RULE = "stdout-on-stdio"


@pytest.fixture
def worked(monkeypatch):
    """The places that workers were given."""
    places = []

    class Counting(isolation.Pool):
        def run(self, pending):
            places.extend(str(self._job.args[1][index][0]) for index, _ in pending)
            return super().run(pending)

    monkeypatch.setattr(isolation, "Pool", Counting)
    return places


@pytest.fixture
def shops(project):
    fill(project, {"a/server.py": NOISY, "b/server.py": NOISY})
    languages.read(open_tree("a"))  # so that the workers inherit the reader
    return project


def check(*words):
    result = CliRunner().invoke(main, ["check", "--format", "json", "--jobs", "1", *words])
    return result.exit_code, result.stdout, result.stderr


def test_only_the_changed_project_is_read_again_for_findings_or_fixes(shops, worked):
    first = check("a", "b")
    assert sum(bool(each["edits"]) for each in json.loads(first[1])["findings"]) == 2
    worked.clear()
    assert (check("a", "b"), worked) == (first, [])
    fill(shops, {"b/server.py": "\n" + NOISY})
    assert check("a", "b") != first
    assert set(worked) == {"b"}


def test_a_finding_that_is_no_longer_accepted_gets_its_fix(shops):
    check("a", "--write-baseline", "accepted.json")
    second = NOISY.removeprefix(HEAD).replace("find_", "get_").replace("look", "seek")
    fill(shops, {"a/server.py": NOISY.removesuffix(RUN) + second})
    for words, fixes in ((["--baseline", "accepted.json"], 1), ([], 2)):
        assert sum(bool(each["edits"]) for each in json.loads(check("a", *words)[1])["findings"]) == fixes


def test_a_monorepo_is_kept_by_project(project, worked):
    fill(project, {"pyproject.toml": "", "scripts/release.py": ""})
    for name in "abc":
        fill(
            project, {f"servers/{name}/server.py": SERVER, f"servers/{name}/requirements.txt": "mcp>=1.2,<2"}
        )
    check(".")
    fill(project, {"servers/b/server.py": NOISY, "servers/b/added.py": ""})
    worked.clear()
    assert RULE in {each["rule"] for each in json.loads(check(".")[1])["findings"]}
    assert worked == [".", "servers/b"]


def test_a_hit_imports_no_reader(shops):
    code = "import sys, atexit; from conformance.cli import main; atexit.register(lambda: print(*sys.modules, file=sys.stderr)); main()"  # noqa: E501
    first = check("a")
    done = subprocess.run(
        [sys.executable, "-c", code, "check", "a", "--format", "json"], capture_output=True, text=True
    )
    assert done.stdout == first[1]
    assert not re.findall(
        r"conformance\.languages\.\w+\.(?:reader|interpreter)\b|libcst|tree_sitter", done.stderr
    )


def test_another_process_finds_the_same_keys(shops, cache_folder):
    check("a")
    before = {it.name: it.stat().st_ino for it in cache_folder.iterdir()}
    subprocess.run(
        [sys.executable, "-m", "conformance", "check", "a", "--format", "json"], capture_output=True
    )
    assert {it.name: it.stat().st_ino for it in cache_folder.iterdir()} == before


def test_the_key_covers_our_own_code_and_the_working_folder(shops, worked, monkeypatch):
    check("a")
    worked.clear()
    monkeypatch.chdir(shutil.copytree(shops / "a", shops / "other/a").parent)
    check("a")
    assert worked
    package = fill(shops / "package", {"workers/cache.py": "", "table.json": "1"})
    monkeypatch.setattr(cache, "__file__", str(package / "workers/cache.py"))
    monkeypatch.setattr(cache, "product_digest", cache.product_digest.__wrapped__)
    check("a")
    worked.clear()
    check("a")
    assert not worked
    fill(package, {"table.json": "2"})
    check("a")
    assert worked


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"fail", b"pass")]
)
def test_a_damaged_entry_is_replaced(shops, cache_folder, worked, damage):
    first = check("a")
    for file in cache_folder.iterdir():
        file.write_bytes(damage(file.read_bytes()))
    assert check("a") == first
    worked.clear()
    assert (check("a"), worked) == (first, [])


def test_a_cache_that_cannot_be_written_costs_only_time(shops, cache_folder, monkeypatch):
    expected = check("a")
    for file in cache_folder.iterdir():
        file.unlink()
        file.mkdir()
    assert check("a") == expected
    assert all(it.is_dir() for it in cache_folder.iterdir())
    monkeypatch.setenv(cache.FOLDER_VARIABLE, "b/server.py/cache")
    assert check("a") == expected


def test_two_runs_share_a_cache(shops, worked):
    command = [sys.executable, "-m", "conformance", "check", "a", "b", "--format", "json"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    outputs = {each.communicate()[0] for each in runs}
    assert (outputs, worked) == ({check("a", "b")[1]}, [])


def test_the_cache_is_never_in_the_checked_tree(shops, monkeypatch):
    monkeypatch.setenv(cache.FOLDER_VARIABLE, "a/.cache")
    assert check("a")[0] == 1
    assert not (shops / "a/.cache").exists()


def test_only_check_uses_it_and_the_api_if_asked(shops, cache_folder):
    check("a", "--no-cache")
    conformance.check("a")
    for words in (["mutate", "a", "--sample", "1"], ["grade", ".", "--output", f"{cache_folder}-marks"]):
        assert CliRunner().invoke(main, words).exit_code in (0, 1)
    assert not cache_folder.exists()
    assert conformance.check("a", cache=True) == conformance.check("a", cache=True) == conformance.check("a")
    assert list(cache_folder.iterdir())


@pytest.mark.parametrize(("limit", "value"), [("MAX_ENTRIES", 2), ("MAX_BYTES", 300)])
def test_the_least_recently_used_go_first_and_other_files_stay(cache_folder, monkeypatch, limit, value):
    monkeypatch.setattr(cache, limit, value)
    store, names = cache.Cache(cache_folder), [f"{digit * 64}.result" for digit in "123"]
    fill(cache_folder, {"notes.txt": "x" * 1000})
    for age, name in enumerate(names):
        store.write(name, b"x" * 100)
        os.utime(cache_folder / name, (age, age))
    assert store.read(names[0])
    store.trim()
    assert sorted(it.name for it in cache_folder.iterdir()) == [names[0], names[2], "notes.txt"]


def fragile(file):
    return os.kill(os.getpid(), signal.SIGKILL) if file.text == "crash" else file.text


def parse_all(path, settings):
    if path == "dies":
        os._exit(9)
    return [file.derived(fragile) for file in open_tree(path, settings.skips).files.values()]


def test_what_a_dead_worker_touched_is_not_kept(project, cache_folder, worked):
    fill(project, {"fine/a.py": "fine", "stops/a.py": "crash"})
    memo = cache.Memo(cache.Cache(cache_folder), "parse", list[str])
    tasks = [(path, load_settings()) for path in ("fine", "stops", "dies")]
    for _ in range(2):
        worked.clear()
        assert isolation.each_isolated(parse_all, tasks, jobs=1, memo=memo)[:2] == [["fine"], [""]]
    assert worked == ["stops", "dies"]


PROJECTS = {"python": "catalogue_flawed", "java": "catalogue_quarkus", "typescript": "catalogue_typescript"}
CONFIGS = [
    'profile = "recommended"',
    'profile = "workshop"\n[require]\ntools = ["find_service"]',
    'lang = "fr"',
    'exclude = ["catalogue.ts", "Service.java", "extra.py"]',
    'baseline = "accepted.json"',
    'ignore = ["tool-description"]',
    '[per-path-ignores]\n"python/*" = ["stdout-on-stdio"]',
]
ADDED = {
    "python/extra.py": NOISY,
    "python/json.py": "def broken(:\n",
    "python/rows.csv": "name\nbilling\n",
    "typescript/src/extra.ts": 'import "@modelcontextprotocol/sdk/server/mcp.js";\nexport const = ;\n',
    "typescript/src/package.json": "{",
    "java/src/main/java/Extra.java": "class Extra {\n",
    "java/src/main/java/Shop.java": JAVA.format("", '""'),
}
REPLACED = [
    ("find", "Find"),
    ("search", "seek"),
    ("catalogue", "catalogud"),
    ("mcp", "mpc"),
    ("{", "("),
    ("1", "9"),
]


class Changes:
    """Each method makes one change, and keeps no time stamp that would give it away."""

    def __init__(self, seed, top):
        self.random, self.top = random.Random(seed), top

    def project(self):
        return self.top / self.random.choice(list(PROJECTS))

    def file(self):
        return self.random.choice(sorted(it for it in self.project().rglob("*") if it.is_file()))

    def edit(self):
        file = self.file()
        before, text = file.stat(), file.read_text()
        old, new = self.random.choice([it for it in REPLACED if it[0] in text] or [("", "\n")])
        file.write_text(text.replace(old, new, self.random.choice([1, 99])))
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    def add(self):
        name = self.random.choice(list(ADDED))
        fill(self.top, {name: ADDED[name]})

    def rename(self):
        file = self.file()
        file.rename(file.with_stem(file.stem + "2"))

    def delete(self):
        self.file().unlink()

    def ignore(self):
        fill(self.project(), {".gitignore": self.random.choice(["catalogue.*", "*xtra.*", "Service.java"])})

    def configure(self, text=None):
        text = self.random.choice(CONFIGS) if text is None else text
        fill(self.top, {"mcp-conformance.toml": f'format-version = 1\nlanguages = ["typescript"]\n{text}'})

    def accept(self):
        self.configure('baseline = "accepted.json"')
        (self.top / "accepted.json").unlink(missing_ok=True)
        if check(self.project().name, "--write-baseline", "accepted.json")[0] == 2:  # it has lost its server
            self.configure("")

    def restore(self, *projects):
        for each in projects or [self.project()]:
            shutil.rmtree(each, ignore_errors=True)
            shutil.copytree(SAMPLES / PROJECTS[each.name], each)


@pytest.mark.parametrize("paths", [list(PROJECTS), ["."]], ids=["each", "together"])
@pytest.mark.parametrize("seed", range(int(os.environ.get("CACHE_TEST_SEEDS", "1"))))
def test_after_any_changes_the_cached_result_is_the_uncached_one(project, worked, seed, paths):
    """Set CACHE_TEST_SEEDS for a longer search."""
    changes = Changes(seed, project)
    changes.restore(*(project / name for name in PROJECTS))
    changes.configure("")
    for name in PROJECTS:  # so that the workers inherit the readers
        languages.read(open_tree(name))
    check(*paths, "--write-baseline", "accepted.json")
    steps = ["edit", "add"] * 3 + ["rename", "delete", "ignore", "configure", "accept", "restore"] * 2
    changes.random.shuffle(steps)
    hits, reports = 0, set()
    for step in steps:
        getattr(changes, step)()
        worked.clear()
        cached = check(*paths)
        hits += len(PROJECTS.keys() - set(worked))
        assert cached == check(*paths, "--no-cache"), step
        reports.add(cached[1])
        if cached[0] == 2:  # a project has lost its server, and the others would go untested
            changes.restore(*(project / name for name in PROJECTS))
    assert hits >= len(steps) / 2
    assert len(reports) >= len(steps) / 3
