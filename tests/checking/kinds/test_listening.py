"""Servers that listen on every interface."""

import pytest

from tests.checking.kinds.programs import PROPERTIES, java, python, statuses

RULE = "open-bind"
OPEN = ", host='0.0.0.0'"
SERVED = "uvicorn.run(mcp.sse_app(), host='0.0.0.0')"


@pytest.mark.parametrize(
    ("parts", "found"),
    [
        ({"built": OPEN, "start": "mcp.run(transport='sse')"}, 1),
        ({"start": "mcp.settings.host = '0.0.0.0'\nmcp.run(transport='sse')"}, 1),
        ({"start": "mcp.run(transport='sse', host=os.getenv('HOST', '0.0.0.0'))"}, 1),
        ({"start": SERVED}, 1),
        ({"start": "uvicorn.Server(uvicorn.Config(mcp.sse_app(), host='::')).run()"}, 1),
        ({"built": OPEN}, 0),
        ({"built": OPEN, "start": "uvicorn.run(mcp.sse_app())"}, 0),
        ({"start": "mcp.run(transport='sse', host=os.getenv('HOST', '127.0.0.1'))"}, 0),
        ({"start": f"if os.getenv('PUBLIC'):\n    {SERVED}\nelse:\n    mcp.run()"}, 0),
        ({"built": ", token_verifier=object()", "start": SERVED}, 0),
        ({"above": "class ApiKeyMiddleware:\n    pass", "start": SERVED}, 0),
    ],
)
def test_python(parts, found):
    assert statuses(RULE, python(**parts)) == ["fail"] * found


@pytest.mark.parametrize(
    ("settings", "members", "found"),
    [
        ("quarkus.http.host=0.0.0.0", "", 1),
        ("quarkus.http.host=${HOST:0.0.0.0}", "", 1),
        ("quarkus.http.host=${HOST:127.0.0.1}", "", 0),
        ("%docker.quarkus.http.host=0.0.0.0", "", 0),
        ("", "", 0),
        ("quarkus.http.host=0.0.0.0", '@jakarta.annotation.security.RolesAllowed("staff")', 0),
    ],
)
def test_java(settings, members, found):
    assert (
        statuses(RULE, java(members=members, transport="http") | {PROPERTIES: settings}) == ["fail"] * found
    )
