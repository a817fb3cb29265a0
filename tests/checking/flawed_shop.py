"""A server with one badly named tool, and the whole finding that it gets."""

from conformance.model.results import Finding
from conformance.model.spans import Span
from conformance.model.subjects import Subject
from tests.checking.projects import HEAD, SNAKE, tool

CONFIG = "mcp-conformance.toml"
ONLY_NAMES = f'select = ["source-parses", "{SNAKE}"]\n'
SERVER = HEAD + tool("goFar") + tool("walk")
NAME = Span("server.py", 4, 5, 4, 10)
FINDING = Finding(
    server="shop",
    subject=Subject("tool", "tool#0", "goFar", NAME),
    rule=SNAKE,
    severity="error",
    status="fail",
    message="tool name 'goFar' is not snake_case",
    expected="a name that matches [a-z][a-z0-9_]*",
    found="'goFar'",
    fix="give the tool a name such as 'go_far'",
    location=NAME,
    source_line="def goFar() -> str:",
)
