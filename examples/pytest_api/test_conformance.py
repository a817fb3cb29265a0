"""Copy this file to your tests, and point SERVER at your server."""

from pathlib import Path

import conformance

SERVER = Path(__file__).parents[2] / "sample_servers" / "catalogue_fastmcp"


def test_the_server_conforms():
    result = conformance.check(SERVER, required_tools=["find_service"])
    assert result.passed, "\n".join(map(str, result.findings))


def test_clients_can_still_find_a_service():
    [server] = conformance.inspect(SERVER).servers
    assert "find_service" in [tool.name for tool in server.tools]


def test_a_badly_named_tool_would_be_noticed():
    assert conformance.mutate(SERVER).rules["tool-name-snake-case"] == "proven"
