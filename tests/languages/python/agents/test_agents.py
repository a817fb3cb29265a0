import json

import pytest
from click.testing import CliRunner

from conformance import languages
from conformance.checking.engine import check_sources
from conformance.checking.settings import Flags, settings_for
from conformance.cli import main
from conformance.evals.suite import Tools, Track
from conformance.evals.tools import ToolReader
from conformance.languages.fallbacks import or_agents
from conformance.languages.parts import MANY
from conformance.source.tree import Tree
from tests.languages.python.agents.support import AGENT, RECORDED
from tests.languages.python.support import standing
from tests.shop import SERVER, fill

HEAD = """\
import os
from google.adk.agents import Agent, LlmAgent as Llm
from google.adk.tools import FunctionTool, agent_tool, google_search, load_artifacts
from google.adk.tools.mcp_tool import McpToolset
def one(): "First tool."
def two(): "Second tool."
"""
BANK = '''\
from google.adk.agents import Agent


def my_balance(tool_context) -> dict:
    """Gives the balance of the signed-in customer."""
    return {"balance": tool_context.state["customer_id"]}


def get_balance(customer_id: str) -> dict:
    """Gives the balance of a customer.

    Args:
        customer_id: The number printed on the card.
    """
    print(customer_id)
    return {"balance": customer_id}


root_agent = Agent(name="bank", tools=[my_balance, get_balance])
'''


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def untitled(schema):
    if not isinstance(schema, dict):
        return schema
    return {key: untitled(it) for key, it in schema.items() if key != "title"}


def test_a_suite_is_given_what_adk_declares(tmp_path):
    fill(tmp_path, {"agent.py": AGENT})
    tools = ToolReader(tmp_path / "suite.toml").of(Track(name="all", tools=Tools(sources=".")), "tools")
    for ours, theirs in zip(tools, json.loads(RECORDED.read_text()), strict=True):
        assert (ours["name"], ours.get("description")) == (theirs["name"], theirs["description"])
        schema = theirs["inputSchema"] or {"type": "object", "properties": {}}
        assert untitled(ours["inputSchema"]) == untitled(schema)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (
            "Agent(name='a', tools=[one], sub_agents=[Llm(name='b', tools=[one])])",
            {"a": ["one"], "b": ["one"]},
        ),
        ("Agent(name='a', tools=[agent_tool.AgentTool(Agent(name='b'))])", {"a": ["b"]}),
        ("Agent(name='a', tools=[McpToolset(tool_filter=one), load_artifacts])", {"a": ["<unknown>"] * 2}),
        ("Agent(name='a', tools=[google_search])", {}),
        ("Agent(name='a', **os.options())", {"a": ["<unknown>?"]}),
        ("Agent(name='a', tools=[one, two] if os.cpu_count() else [one])", {"a": ["one", "two?"]}),
        ("a = Agent(name='a', tools=[one])\nif os.cpu_count(): a.tools.append(two)", {"a": ["one", "two?"]}),
        ("def build(): return Agent(name='a', tools=[two])", {"a": ["two"]}),
        (
            "class Own(Agent):\n def __init__(s): super().__init__(name='a', tools=[one])\nOwn()",
            {"a": ["one"]},
        ),
        ("class Own(Agent):\n name: str = 'a'\n tools: list = [two]\nOwn()", {"a": ["two"]}),
        ("from crewai import Agent\nAgent(name='a', tools=[one])", {}),
    ],
)
def test_the_tools_of_each_agent(code, expected):
    tree = Tree.of({"agent.py": HEAD + code})
    assert {it.name: standing(it) for it in or_agents(tree, languages.read(tree)).servers} == expected


def findings(code, profile, folder):
    report = check_sources(Tree.of({"agent.py": code}), settings_for(folder, Flags(profile=profile)))
    return [(it.rule, it.subject.label) for it in report.findings]


@pytest.mark.parametrize("profile", ["default", "recommended", "all"])
def test_an_identity_argument_is_found_and_no_rule_about_mcp_accuses(profile, tmp_path):
    assert findings(BANK, profile, tmp_path) == [("identity-argument", "get_balance.customer_id")]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('state["customer_id"]', 'state["branch"]'),
        ("Gives the balance of a customer", "Looks up the balance of a customer"),
        (
            '    return {"balance": tool',
            '    tool_context.state["customer_id"] = 1\n    return {"balance": tool',
        ),
    ],
)
def test_an_argument_about_anybody_is_no_identity(old, new, tmp_path):
    assert findings(BANK.replace(old, new), "default", tmp_path) == []


@pytest.mark.parametrize("count", [1, MANY])
def test_agents_are_read_only_if_the_whole_path_holds_no_server(count, tmp_path):
    def names():
        report = json.loads(run("check", tmp_path, "--format", "json", "--jobs", "1").stdout)
        return [it["name"] for it in report["servers"]]

    fill(tmp_path, {f"p{rank}/pyproject.toml": "" for rank in range(count + 1)} | {"p0/agent.py": BANK})
    assert names() == ["bank"]
    fill(tmp_path, {"p1/server.py": SERVER})
    assert names() == ["shop"]


def test_a_fix_keeps_the_agent_whole_and_diff_sees_a_lost_tool(tmp_path):
    hidden = BANK.replace("Gives the", "Gives\u200b the")
    fill(tmp_path, {"old/agent.py": hidden, "new/agent.py": BANK.replace("[my_balance, ", "[")})
    run("check", tmp_path / "old", "--fix", "--unsafe-fixes")
    assert (tmp_path / "old/agent.py").read_text() == BANK
    changes = json.loads(run("diff", tmp_path / "old", tmp_path / "new", "--format", "json").stdout)[
        "changes"
    ]
    assert [(it["subject"], it["kind"]) for it in changes] == [("my_balance", "breaking")]


def test_mutants_prove_the_rules_that_apply_and_no_other(tmp_path):
    fill(
        tmp_path,
        {"agent.py": BANK.replace("def get_balance", "async def get_balance").replace("dict", "str")},
    )
    mutate = ("mutate", tmp_path, "--profile", "all", "--operator")
    assert "2/2 defects caught" in run(*mutate, "tool-text-blank").stdout
    assert "has nothing to change here" in run(*mutate, "reply-not-awaited").stderr


def test_a_server_that_becomes_an_agent_is_lost_to_its_clients(tmp_path):
    server = SERVER.replace("find_item", "one")
    fill(tmp_path, {"old/a.py": server, "new/a.py": HEAD + "Agent(name='shop', tools=[one])"})
    result = run("diff", tmp_path / "old", tmp_path / "new")
    assert (result.exit_code, "server removed" in result.stdout) == (1, True)
