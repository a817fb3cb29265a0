from pathlib import Path

import pytest

from conformance.checking import check_sources, load_settings
from conformance.checking.config import find_config
from conformance.checking.manual import load_manual
from conformance.checking.settings import Flags, settings_for
from conformance.model.errors import UsageError
from tests.checking.projects import HEAD, SNAKE, combined_settings, labels, run, tool, write

pytestmark = pytest.mark.usefixtures("project")
FILE = "mcp-conformance.toml"
BAD = HEAD + tool("findIt")
OWN = Path(__file__).parents[2] / "examples/own_rule/rules/tool-name-verb.toml"


def configured(text, **flags):
    write({FILE: text})
    return settings_for(".", Flags(**flags))


def refusal(text, **flags):
    with pytest.raises(UsageError) as error:
        configured(text, **flags)
    return str(error.value).replace(f"{Path.cwd()}/", "")


def test_the_nearest_file_wins_within_the_repository(project):
    table = "[tool.mcp-conformance]\n"
    write({FILE: "", "pyproject.toml": table, "a/pyproject.toml": table, "c/.git": ""})
    write({"b/pyproject.toml": 'project.name = "mcp-conformance"', "d/pyproject.toml": "[mcp-conformance"})
    assert find_config("a/deep/server.py") == project / "a/pyproject.toml"
    assert find_config("b") == find_config("d") == find_config(".") == project / FILE
    assert find_config("c") is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[tool.mcp-conformance]\nstrict =", "pyproject.toml: not valid TOML"),
        ("[tool.other]", r"^pyproject.toml: there is no table \[tool.mcp-conformance\]$"),
        ("tool.mcp-conformance = 1", "^pyproject.toml: tool.mcp-conformance must be a table$"),
    ],
)
def test_a_manifest_without_a_usable_table_is_refused(text, message):
    write({"pyproject.toml": text})
    with pytest.raises(UsageError, match=message):
        settings_for(".", Flags(config=True if "strict" in text else "pyproject.toml"))


def test_flags_override_the_file():
    text = 'profile = "minimal"\nstrict = true\nmin-score = 7\nlang = "fr"\nrequire.tools = ["a"]'

    def chosen(**flags):
        got = configured(text, **flags)
        return got.profile, got.strict, got.min_score, got.lang, got.required_tools

    assert chosen() == ("minimal", True, 7, "fr", ("a",))
    flags = {"profile": "workshop", "strict": False, "min_score": 0, "lang": "en", "required_tools": ("b",)}
    assert chosen(**flags) == ("workshop", False, 0, "en", ("b",))
    assert chosen(config=False) == ("default", False, None, "en", ())


def test_selection():
    text = f'select = ["source-parses", "{SNAKE}"]\nextend-select = ["tools-required"]\nignore = ["{SNAKE}"]'
    assert list(configured(text).rules) == ["source-parses", "tools-required"]
    assert list(configured(text, select=(SNAKE,)).rules) == [SNAKE]
    narrowed = configured(text, ignore=("tools-required",))
    assert list(narrowed.rules) == ["source-parses"]
    assert SNAKE in narrowed.inactive
    assert "source-parses" not in narrowed.inactive
    assert refusal("select = []") == "no rule is left to run"
    assert (
        refusal("", ignore=("source-parse",)) == "unknown rule 'source-parse'; did you mean 'source-parses'?"
    )
    assert refusal(text, required_tools=("a",)).startswith("something is required, but")
    assert refusal(f'{text}\nrequire.prompts = ["a"]').startswith("something is required, but")
    assert list(configured('require.prompts = ["a"]', select=(SNAKE,)).rules) == [SNAKE]


def test_severity_and_weight_reach_the_run_and_the_manual():
    rule = configured(f'rules.{SNAKE} = {{ severity = "warning", weight = 3 }}').rules[SNAKE]
    assert (rule.severity, rule.points) == ("warning", 3)
    [entry] = load_manual(SNAKE, Flags().config_for(".")).entries
    assert entry.uses["default"] == rule


def test_options_are_replaced_or_extended_also_for_a_borrower():
    usual = load_settings("workshop").rules["adapter-data-access"].check.data
    loader = '[{ category = "sql", callees = ["acme.db.*"] }]'
    added = configured(
        f"rules.adapter-data-access.extend-options.data.loaders = {loader}", profile="workshop"
    )
    data = added.rules["adapter-delegates"].check.data
    assert (data.loaders[:-1], data.loaders[-1].callees) == (usual.loaders, ("acme.db.*",))
    data = configured(f"rules.adapter-data-access.options.data.loaders = {loader}").rules
    data = data["adapter-data-access"].check.data
    assert (len(data.loaders), data.unmistakable_methods) == (1, usual.unmistakable_methods)


OPTIONS = "rules.tool-description"
MISSPELT = "unknown rule 'source-parse'; did you mean 'source-parses'?"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("min_score = 3", "unknown key 'min_score'; did you mean 'min-score'?"),
        ("require.tool = []", "unknown key 'tool'; did you mean 'tools'? (in require)"),
        ('lang = "fra"', "unknown value 'fra'; did you mean 'fr'? (in lang)"),
        (
            f"rules.hidden-text.weight = 1\n{OPTIONS}.severity = 'off'\nrules.source-parses.weight = 1",
            f"unknown value 'off'; expected one of: error, warning (in {OPTIONS}.severity)",
        ),
        (f"{OPTIONS}.severty = 'error'", f"unknown key 'severty'; did you mean 'severity'? (in {OPTIONS})"),
        ('profile = "minimol"', "unknown profile 'minimol'; did you mean 'minimal'? (in profile)"),
        ('select = ["source-parse"]', f"{MISSPELT} (in select)"),
        ('extend-select = ["source-parse"]', f"{MISSPELT} (in extend-select)"),
        ('ignore = ["source-parse"]', f"{MISSPELT} (in ignore)"),
        ("[rules.source-parse]", f"{MISSPELT} (in rules)"),
        ('rule-folders = ["none"]', "no such folder: none (in rule-folders)"),
        ('exclude = ["!"]', "'!' is not a valid pattern (in exclude)"),
        ("format-version = 2", "format-version 2 is not supported; this release reads 1"),
        (f"{OPTIONS}.options.kind = 'pattern'", f"{OPTIONS}: 'kind' cannot be changed"),
        (
            f"{OPTIONS}.options.min-column = 3",
            f"{OPTIONS}: unknown key 'min-column'; did you mean 'min-columns'?",
        ),
        (f"{OPTIONS}.extend-options.label = []", f"{OPTIONS}: unknown key 'label'; did you mean 'labels'?"),
        (
            f"{OPTIONS}.extend-options.min-columns = 3",
            f"{OPTIONS}: extend-options adds a list to a list; set 'min-columns' in options",
        ),
    ],
)
def test_a_mistake_names_the_file_and_the_key(text, message):
    assert refusal(text) == f"{FILE}: {message}"


def test_own_rules_join_shipped_profiles_and_own_profiles_list_theirs():
    text = 'rule-folders = ["own"]'
    write({"own/tool-name-verb.toml": OWN.read_text()})
    write({"own/profiles/team.toml": 'summary.en = ""\nextends = "minimal"\nrules.source-parses.weight = 4'})
    assert list(configured(text).rules) == [*load_settings().rules, "tool-name-verb"]
    team = configured(text, profile="team").rules
    assert (list(team), team["source-parses"].points) == (list(load_settings("minimal").rules), 4)
    for line, message in {
        'extends = "team"': "extends goes round in a circle",
        'extends = "minimol"': "unknown profile 'minimol'; did you mean 'minimal'?",
        "[rules.source-parse]": MISSPELT,
    }.items():
        write({"own/profiles/team.toml": f'summary.en = ""\n{line}'})
        assert refusal(text, profile="team") == f"own/profiles/team.toml: {message}"


def test_excludes_start_from_the_file_and_yield_to_a_path_asked_for():
    write({FILE: 'exclude = ["/app/old/"]', "app/old/s.py": BAD, "app/s.py": HEAD + tool("find_it")})
    assert labels(run()) == labels(run("app")) == []
    assert labels(run("app/old")) == labels(run("app/old/s.py")) == labels(run(config=False)) == ["findIt"]
    write({FILE: 'exclude = ["*.py"]'})
    with pytest.raises(
        UsageError, match=r"no MCP server found: .*, once the configured excludes are left out$"
    ):
        run()


def test_a_distrusted_project_chooses_nothing():
    hidden = "# mcp-conformance: ignore-file[tool-name-snake-case] mine\n" + BAD
    write({FILE: f'ignore = ["{SNAKE}"]', ".gitignore": "b.py", "a.py": hidden, "b.py": HEAD + tool("getIt")})
    assert labels(check_sources(["."], load_settings())) == []
    assert labels(check_sources(["."], load_settings().distrusting())) == ["findIt", "getIt"]


def test_each_path_has_its_own_configuration():
    write({f"a/{FILE}": 'profile = "minimal"\nstrict = true\nmin-score = 1', "a/s.py": BAD, "b/s.py": BAD})
    report = run("a", "b", "b/s.py")
    assert [server.verdict for server in report.servers] == ["pass", "fail"]
    assert (report.profile, report.verdict, report.exit_status) == ("minimal, default", "fail", 1)
    assert (report.rules[SNAKE], report.rules["source-parses"]) == ("fail", "pass")
    assert report.score == round((10 + report.servers[1].score) / 2, 2)
    shown = combined_settings("a", "b")
    assert (set(shown.rules), shown.strict, shown.min_score) == (set(report.rules), False, None)
    alone = combined_settings("a")
    assert (alone.strict, alone.min_score) == (True, 1)


SERVED = (
    HEAD
    + '@mcp.tool\ndef find(key: str): ...\n@mcp.resource("a://{x}")\ndef a(x: str): ...\n'
    + "@mcp.prompt\ndef greet(): ...\n"
)


@pytest.mark.parametrize(
    ("line", "messages"),
    [
        ('arguments.find = ["key"]\ntemplates = ["a://{x}"]\nprompts = ["greet"]', []),
        ('arguments.find = ["id"]', [("argument 'find.id'", "the arguments ['key']")]),
        ('arguments.b = ["id"]', [("tool 'b'", "only 'find'"), ("argument 'b.id'", "the arguments []")]),
        ('templates = ["a://{y}"]', [("template 'a://{y}'", "the templates ['a://{x}']")]),
        ('prompts = ["find"]', [("prompt 'find'", "the prompts ['greet']")]),
    ],
)
def test_requirements(line, messages):
    write({FILE: f'select = ["required-primitives"]\n[require]\n{line}', "s.py": SERVED})
    found = [(each.status, each.message, each.found) for each in run().findings]
    assert found == [("fail", f"required {what} is not served", seen) for what, seen in messages]


def test_a_requirement_that_cannot_be_confirmed_does_not_pass():
    source = HEAD + 'import os\n@mcp.tool(name=os.environ["N"])\ndef find(key: str): ...\n'
    write({FILE: 'select = ["required-primitives"]\nrequire.arguments.find = ["key"]', "s.py": source})
    report = run()
    assert (labels(report), report.verdict, report.exit_status) == (["find", "find.key"], "incomplete", 1)
