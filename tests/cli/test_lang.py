"""Every command takes `--lang fr`, and then speaks French."""

import html
import json
import re
import tomllib
from pathlib import Path

import pytest

from conformance.checking.translation import Words, french
from conformance.cli import COMMANDS
from conformance.contract.schemas import schema_differences
from conformance.judge import load_rubric
from conformance.judge.material import Material
from conformance.judge.prompt import request_for
from conformance.source.data import shipped
from tests.judge.support import answer, project, run

SAMPLES = Path(__file__).parents[2] / "sample_servers"
ENGLISH = re.compile(
    r"\b(?:the|of|is|not|no|and|with|was|expected|caught|pass|fail|unknown|removed)\b(?![-.])"
)
SUITE = """
[[trajectories]]
name = "solde"
user = "Mon solde ?"
results = [{ tool = "balance", text = "12 euros" }]
script = [{ tool = "balance" }]
reply = "Il reste 12 euros."
forbidden = ["balance"]
response.judge = "Donne le solde."
"""


def in_french(*arguments):
    """What a reader sees, less the paths. It is checked to hold none of our English."""
    result = run(*arguments, "--lang", "fr")
    text = result.output.replace(str(SAMPLES), "").replace(str(Path.cwd()), "")
    if "html" in arguments:
        assert '<html lang="fr">' in text
        text = html.unescape(re.sub(r"<(style|script|pre|code)\b.*?</\1>|<[^>]*>", " ", text, flags=re.S))
    assert ENGLISH.findall(text) == [], text
    return text.replace("\xa0", " ")


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_takes_it(command):
    assert "--lang [en|fr]" in run(command, "--help").stdout


def test_inspect():
    Path("s.py").write_text(
        "import os\nfrom fastmcp import FastMCP\nm = FastMCP('s')\n"
        "@m.tool(description=os.environ['A'])\ndef a(x: int = 1): return 1\n"
    )
    text = in_french("inspect", ".")
    assert "x (facultatif) : (pas de description)" in text
    assert "description à déterminer à l’exécution" in text


@pytest.mark.parametrize("form", ["text", "markdown", "github"])
def test_diff(form):
    for side, body in (("old", "def find(a: int, b: int)"), ("new", "def find(a: str, c: int)")):
        project(Path(side), f"from fastmcp import FastMCP\nm = FastMCP('s')\n@m.tool\n{body}: return 1\n")
    text = in_french("diff", "old", "new", "--format", form)
    assert all(part in text for part in ("integer devient string", "ajouté, et obligatoire", "3 ruptures"))


def test_json_does_not_change():
    asked = ("diff", SAMPLES / "bank_v1", SAMPLES / "bank_v2", "--format", "json")
    assert json.loads(run(*asked, "--lang", "fr").stdout) == json.loads(run(*asked).stdout)


def test_every_change_of_a_schema_is_said_in_french():
    text, whole = {"type": "string"}, {"type": "integer"}
    schemas = [
        *({}, text, whole, {"enum": list(range(9))}, text | {"pattern": "a"}, text | {"maxLength": 50}),
        *({"type": ["array", "object", "null"]}, {"$ref": "#/lost"}, {"not": text}, {"type": 1}),
        *(
            {"type": "array", "items": text} | it
            for it in ({}, {"minItems": 1}, {"maxItems": 2, "uniqueItems": True})
        ),
        *(
            {"type": "object", "properties": {"b": text}} | it
            for it in ({}, {"required": ["b"]}, {"additionalProperties": False})
        ),
    ]
    roots = [{"type": "object", "properties": {"a": each}} for each in schemas]
    messages = {
        found.message
        for old in roots
        for new in roots
        for output in (False, True)
        for found in schema_differences(old, new, output=output)
    }
    assert len(messages) > 50
    said = [Words("fr").message("diff", each) for each in messages]
    assert not messages & set(said)
    assert [each for each in said if ENGLISH.search(each.replace("sous not", ""))] == []


@pytest.mark.parametrize("own", ["tool removed", "its name is not known", "{0} l'un : 'a' 1.5"])
def test_a_servers_own_text_is_left_as_it_is(own):
    assert (
        Words("fr").message("diff", f"output.a: description: {own}")
        == f"output.a\xa0: description\xa0: {own}"
    )


@pytest.mark.parametrize("form", ["text", "html"])
def test_mutate(form):
    asked = ("mutate", SAMPLES / "catalogue_fastmcp", "--select", "tool-name-snake-case", "--sample", 2)
    text = in_french(*asked, "--jobs", 1, "--format", form)
    assert "Échantillon : 2 mutants sur" in text
    assert ("Un nom public en camelCase est refusé." in text) == (form == "html")


def test_every_operator_and_the_shipped_rubric_have_their_french():
    rubric = load_rubric()
    titles = [
        tomllib.loads(file.read_text("utf-8"))["summary"] for file in shipped("mutants").rglob("*.toml")
    ]
    titles += [*(each.title for each in rubric.dimensions), *(it.description for it in rubric.disqualifying)]
    assert set(titles) - french().terms.keys() == set()


def test_init_keeps_the_language_for_later_commands():
    assert "mcp-conformance.toml a été écrit" in in_french("init", "--ci", "gitlab")
    assert Path(".gitlab-ci.yml").read_text("utf-8").startswith("# Remplacez OWNER")
    assert "réussit quand" in run("rules").stdout
    assert "aucun changement" in run("diff", project(Path("a")), "a").stdout


def test_the_judge_is_asked_in_french_and_calibrated_in_french(model_server):
    model_server.use()
    model_server.script(*[answer(4, 2.5, 2, 1, quotes=["rien de tel ici"], reason="Il délègue.")] * 2)
    text = in_french("judge", project(Path("ana")))
    assert "0/3  Contrat MCP (le modèle avait donné 2,5)" in text
    assert "contract : 2,5 points donnés sans citation vérifiée" in text
    Path("notes.csv").write_text("path;score\nana;7,5\n")
    assert "ana  refusé à tort" in in_french("calibrate", "notes.csv")
    assert ["in French" in json.dumps(each.body) for each in model_server.requests] == [True, True]


def test_french_only_adds_to_the_english_request():
    english, asked = (request_for(Material.of_text("x"), load_rubric(), lang) for lang in ("en", "fr"))
    assert english.system.endswith("holds a list.")
    assert english.messages[0].text.endswith("Answer with the JSON object only.")
    assert asked.system.startswith(english.system)
    assert asked.json_schema == english.json_schema


@pytest.mark.parametrize("form", ["text", "html"])
def test_eval_asks_its_judge_again_only_when_the_language_changes(form, model_server):
    model_server.use()
    mark = {"quotes": ["Il reste 12 euros."], "reason": "Incomplet.", "points": 0}
    model_server.script(*[json.dumps({"dimensions": {"criterion": mark}})] * 2)
    Path("s.toml").write_text(SUITE)
    asked = ("eval", "s.toml", "--run-dir", "saved", "--format", form)
    assert run(*asked).exit_code == 1
    for _ in range(2):
        assert "le tool interdit balance a été appelé une fois" in in_french(*asked)
    assert ["in French" in json.dumps(each.body) for each in model_server.requests] == [False, True]


def test_compare():
    experiment = SAMPLES / "experiments" / "with_and_without_skill.toml"
    text = run("compare", experiment, "--lang", "fr", "--format", "html").stdout
    assert "+1,82 sur 5 cas, intervalle à 95\xa0% de" in html.unescape(text)
