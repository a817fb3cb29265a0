"""A scorer whose answers are given in advance, and the mutants to try it on."""

from itertools import cycle

import pytest
from msgspec.structs import replace

from conformance.model.errors import UsageError
from conformance.model.scorer import Alarm
from conformance.source.tree import Tree
from tests.mutation.running import DEFAULT, NAME_RULE, SERVER, TEXT_RULE

TREE = Tree.of({"server.py": SERVER})
NAMES_ONLY = replace(DEFAULT, rules={rule: DEFAULT.rules[rule] for rule in ("source-parses", NAME_RULE)})
DEFECT, HARMLESS = "tool-name-camel-case", "decoy-in-comment"
RIGHT, WRONG = Alarm(rule=NAME_RULE, test="names"), Alarm(rule=TEXT_RULE, test="texts")
DIFF = """--- server.py
+++ server.py
@@ -5,3 +5,3 @@
\x20
-@mcp.tool(name="find_item", description="Finds one item of the shop.")
+@mcp.tool(name="findItem", description="Finds one item of the shop.")
 def first() -> str:"""


class Scripted:
    """Gives its answers in turn, round and round, and raises those that are errors."""

    description, rules = "a script", (NAME_RULE,)

    def __init__(self, *answers, evidence="rule"):
        self._answers, self.evidence = cycle(answers), evidence

    def score(self, sources):
        answer = next(self._answers)
        if isinstance(answer, Exception):
            raise answer
        return answer


def refusal(action, *arguments, **options):
    with pytest.raises(UsageError) as raised:
        action(*arguments, **options)
    return str(raised.value)
