"""Where requests go, as the environment says. There is no default host."""

import base64
import json
import math
import os
import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import SplitResult, parse_qsl, quote, quote_plus, unquote, urlsplit

from conformance.llm.messages import ModelError
from conformance.model.errors import UsageError, unknown_choice

Provider = Literal["openai", "anthropic"]

HIDDEN = "[hidden]"
# Local servers take a dummy key such as "none": hiding that in a reply would alter honest text.
SHORTEST_REAL_KEY = 8
_CHAT, _MESSAGES = "/chat/completions", "/messages"
_LIMIT_FIELDS = ("max_completion_tokens", "max_tokens")
_AZURE_HOSTS = (".azure.com", ".azure.us", ".azure.cn", ".azure-api.net")
_WEB_TOKEN = re.compile(r"eyJ[\w-]*\.[\w-]+\.[\w-]+")
_EXAMPLE = "for example http://localhost:8080/v1/chat/completions"


@dataclass(frozen=True, repr=False)
class Endpoint:
    """`url` is the full URL or a base URL. It may hold a secret: show and store `address` instead."""

    provider: Provider
    url: str
    model: str
    key: str | None = None
    timeout: float = 300.0
    retries: int = 2
    # The name of the token limit in Chat Completions. None: whichever the server accepts.
    limit_field: str | None = None
    # The one header that carries the key, bare. None: the usual ones.
    key_header: str | None = None

    def __post_init__(self) -> None:
        _split(self.url)
        if self.key and not re.fullmatch(r"[!-~]+", self.key):
            raise ModelError("key", "LLM_API_KEY holds a space, a line break or a non-ASCII character")

    def __repr__(self) -> str:
        return f"Endpoint({self.provider!r}, {self.address!r}, {self.model!r})"

    @property
    def origin(self) -> str:
        parts = _split(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"

    @property
    def path(self) -> str:
        path = _split(self.url).path.rstrip("/")
        if path.endswith((_CHAT, _MESSAGES)):
            return path
        if self.provider == "anthropic":
            return f"{path.removesuffix('/v1')}/v1{_MESSAGES}"
        return (path or "/v1") + _CHAT

    @property
    def address(self) -> str:
        """The URL that is called, without credentials or query."""
        return self.redact(self.origin + self.path)

    @property
    def credential_headers(self) -> dict[str, str]:
        if not self.key:
            return {"Authorization": f"Basic {self.basic_credentials}"} if self.basic_credentials else {}
        if self.key_header and self.key_header.lower() != "authorization":
            return {self.key_header: self.key}
        bearer = {"Authorization": f"Bearer {self.key}"}
        # Azure reads a key from `api-key`, and an Entra ID token as a bearer token.
        if not self.key_header and self._is_azure() and not _WEB_TOKEN.fullmatch(self.key):
            return bearer | {"api-key": self.key}
        return bearer

    def _is_azure(self) -> bool:
        parts = _split(self.url)
        return (
            (parts.hostname or "").endswith(_AZURE_HOSTS)
            or "/openai/deployments/" in parts.path
            or "api-version" in dict(parse_qsl(parts.query))
        )

    def redact(self, text: str, *, dummies: bool = True) -> str:
        for secret in self._secrets():
            if len(secret) >= SHORTEST_REAL_KEY:
                text = text.replace(secret, HIDDEN)
            elif dummies:
                text = re.sub(rf"(?<![\w.]){re.escape(secret)}(?!\w)", HIDDEN, text)
        return text

    def _secrets(self) -> list[str]:
        parts = _split(self.url)
        given = [self.key, unquote(parts.password or parts.username or ""), self.basic_credentials]
        given += [value for name, value in parse_qsl(parts.query) if "version" not in name.lower()]
        spellings = {
            spelling
            for secret in given
            if secret
            for spelling in (secret, quote(secret), quote(secret, safe=""), quote_plus(secret))
        }
        # A reply's text or a call's arguments may be JSON in their turn.
        spellings |= {
            json.dumps(secret)[1:-1].replace("/", slash) for secret in spellings for slash in ("/", r"\/")
        }
        return sorted(spellings, key=len, reverse=True)

    @property
    def basic_credentials(self) -> str | None:
        """The URL's `user:password@`, encoded for an Authorization header."""
        parts = _split(self.url)
        if not (parts.username or parts.password):
            return None
        return base64.b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode()).decode()


def endpoint_from_env(model: str | None = None) -> Endpoint | None:
    """None without `LLM_ENDPOINT`. `model` takes the place of `LLM_MODEL`."""
    url = _setting("LLM_ENDPOINT")
    if not url:
        return None
    provider = _provider(_split(url).path.rstrip("/"))
    model = model or _setting("LLM_MODEL")
    if not model:
        raise ModelError("model", "LLM_ENDPOINT is set, but no model is named: set LLM_MODEL")
    key = _setting("LLM_API_KEY") or None
    return Endpoint(provider, url, model, key, _timeout(), _retries(), _limit_field(), _key_header())


def _setting(name: str) -> str:
    return os.environ.get(name, "").strip()


def _split(url: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        complete = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        complete = False
    if not complete or " " in url or not url.isprintable():
        # The value is not repeated: it may be the key, pasted in the wrong variable.
        raise ModelError("url", f"LLM_ENDPOINT is not a complete http:// or https:// URL, {_EXAMPLE}")
    return parts


def _provider(path: str) -> Provider:
    named = _setting("LLM_PROVIDER").lower()
    if named not in ("", "openai", "anthropic"):
        raise UsageError(unknown_choice("LLM_PROVIDER", named, ["openai", "anthropic"]))
    if path.endswith({"openai": _MESSAGES, "anthropic": _CHAT}.get(named, ())):
        raise ModelError("url", f"LLM_PROVIDER is {named}, but LLM_ENDPOINT is the URL of the other API")
    return "anthropic" if named == "anthropic" or path.endswith(_MESSAGES) else "openai"


def _timeout() -> float:
    try:
        seconds = float(_setting("LLM_TIMEOUT") or Endpoint.timeout)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 86_400:
        raise UsageError("LLM_TIMEOUT must be a number of seconds, above 0 and at most 86400")
    return seconds


def _limit_field() -> str | None:
    named = _setting("LLM_MAX_TOKENS_FIELD").lower()
    if named and named not in _LIMIT_FIELDS:
        raise UsageError(unknown_choice("LLM_MAX_TOKENS_FIELD", named, _LIMIT_FIELDS))
    return named or None


def _key_header() -> str | None:
    named = _setting("LLM_API_KEY_HEADER")
    if not re.fullmatch(r"[A-Za-z0-9_-]*", named):
        raise UsageError("LLM_API_KEY_HEADER must be the name of a header alone, such as api-key")
    return named or None


def _retries() -> int:
    count = _setting("LLM_RETRIES") or str(Endpoint.retries)
    if not re.fullmatch(r"[0-9]{1,2}", count):
        raise UsageError("LLM_RETRIES must be a whole number from 0 to 99")
    return int(count)
