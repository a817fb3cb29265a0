import subprocess
import sys

import pytest

from conformance.llm import Endpoint, connect, endpoint_from_env
from conformance.model.errors import UsageError

HOST = "http://localhost:8080"


@pytest.fixture
def read(monkeypatch):
    def read(**variables):
        for name, value in ({"ENDPOINT": HOST, "MODEL": "small"} | variables).items():
            monkeypatch.setenv(f"LLM_{name}", value)
        return endpoint_from_env()

    return read


def test_there_is_no_default_host(read, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", HOST)
    assert read(ENDPOINT=" ", API_KEY="key", PROVIDER="anthropic") is None


@pytest.mark.parametrize(
    ("given", "named", "provider", "path"),
    [
        ("", "", "openai", "/v1/chat/completions"),
        ("/api/v4/", "", "openai", "/api/v4/chat/completions"),
        ("/chat/completions/?api-version=1", "", "openai", "/chat/completions"),
        ("/gateway/messages", "", "anthropic", "/gateway/messages"),
        ("/", "Anthropic", "anthropic", "/v1/messages"),
        ("/v1", "anthropic", "anthropic", "/v1/messages"),
    ],
)
def test_full_and_base_urls(read, given, named, provider, path):
    endpoint = read(ENDPOINT=HOST + given, PROVIDER=named)
    assert (endpoint.provider, endpoint.address) == (provider, HOST + path)


def test_settings(read):
    assert read(API_KEY="key\n", TIMEOUT="1.5", RETRIES="0") == Endpoint(
        "openai", HOST, "small", "key", 1.5, 0
    )
    assert endpoint_from_env("large").model == "large"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("ENDPOINT", url) for url in ("localhost:8080", "sk-secret", "http://", "http://[", f"{HOST}x")),
        ("MODEL", ""),
        ("API_KEY", "sk-secret\nmore"),
        ("PROVIDER", "antropic"),
        *(("TIMEOUT", seconds) for seconds in ("0", "nan", "inf", "soon")),
        *(("RETRIES", count) for count in ("-1", "1.5")),
    ],
)
def test_a_bad_variable_is_named(read, name, value):
    with pytest.raises(UsageError, match=f"LLM_{name}") as caught:
        read(**{name: value})
    assert "secret" not in str(caught.value)


def test_a_provider_that_contradicts_the_url_is_refused(read):
    with pytest.raises(UsageError, match="the other API"):
        read(ENDPOINT=f"{HOST}/v1/chat/completions", PROVIDER="anthropic")


def test_repr_holds_no_secret():
    endpoint = Endpoint("openai", "http://ann:secret-1@localhost/secret-2?key=secret-3", "small", "secret-2")
    assert repr(endpoint) == "Endpoint('openai', 'http://localhost/[hidden]/chat/completions', 'small')"


def test_escaped_keys_are_hidden():
    endpoint = Endpoint("openai", HOST, "small", "secret/key=")
    assert endpoint.redact(r"secret%2Fkey%3D secret\/key=") == "[hidden] [hidden]"


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(UsageError, match=r"pip install '\.\[llm\]'"):
        connect(Endpoint("openai", HOST, "small"))


def test_importing_the_package_imports_no_sdk():
    code = "import sys, conformance.llm; print({'openai', 'anthropic', 'httpx2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
