"""HTTP through the official SDKs, which supply retries, back-off and protocol headers.

Answers are taken as plain JSON: the SDKs' reply classes accept any shape and fail later.
"""

import json
import logging
import re
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from conformance.llm.endpoint import Endpoint
from conformance.llm.extra import import_extra
from conformance.llm.failures import failure
from conformance.llm.messages import ModelError

_CONNECT_SECONDS = 10.0
_KEPT_HEADER = re.compile(
    r"accept(-encoding)?|content-(type|length)|user-agent|anthropic-version|x-stainless-.*"
)
_LOGGERS = ("httpx2", "openai._base_client", "anthropic._base_client")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


class Transport:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._sdk = import_extra(endpoint.provider)
        self._http = import_extra("httpx2")
        for name in _LOGGERS:
            logging.getLogger(name).addFilter(_LogRedactor(endpoint))
        try:
            self._client = self._open()
        except (self._http.InvalidURL, ValueError, ImportError, OSError) as error:
            raise self._unreachable(error) from None

    def _open(self) -> Any:
        from conformance.llm.deadline import within

        endpoint = self._endpoint
        http = self._sdk.DefaultHttpxClient(
            follow_redirects=False, event_hooks={"request": [self._set_headers]}
        )
        http.send = within(endpoint.timeout, http.send)
        settings = {
            "base_url": endpoint.origin,
            # Any value stops the SDK from looking for a key of its own; `_set_headers` puts ours in.
            "api_key": "unused",
            "default_query": dict(parse_qsl(urlsplit(endpoint.url).query)),
            "timeout": self._http.Timeout(endpoint.timeout, connect=min(endpoint.timeout, _CONNECT_SECONDS)),
            "max_retries": endpoint.retries,
            "http_client": http,
        }
        if endpoint.provider == "anthropic":
            return self._sdk.Anthropic(**settings, open_telemetry=False)
        return self._sdk.OpenAI(**settings)

    def _set_headers(self, request: Any) -> None:
        """The SDKs add headers from their own variables, which are meant for other hosts."""
        for name in list(request.headers):
            if not _KEPT_HEADER.fullmatch(name):
                del request.headers[name]
        request.headers["Host"] = request.url.netloc.decode()
        request.headers.update(self._endpoint.credential_headers)

    def post(self, path: str, body: dict[str, Any], *, retry: bool = True, missing: str = "") -> Any:
        """`path` is added to the endpoint's. `missing` says what a 404 means there."""
        sendable = json.loads(_LONE_SURROGATE.sub("\ufffd", json.dumps(body, ensure_ascii=False)))
        options = {} if retry else {"max_retries": 0}
        answer = self.parse(self._call(self._client.post, path, missing, body=sendable, options=options))
        # Some gateways report a failure with status 200.
        if isinstance(answer, dict) and (error := answer.get("error")):
            code = error.get("code") if isinstance(error, dict) else None
            raise failure(self._endpoint, code if isinstance(code, int) else 200, answer)
        return answer

    def get(self, path: str, *, missing: str) -> str:
        """The raw answer, for `parse`."""
        return self._call(self._client.get, path, missing)

    def parse(self, text: str) -> Any:
        try:
            return self.cleaned(json.loads(text))
        except (ValueError, RecursionError):
            start = self._endpoint.redact(text).strip()[:80]
            raise ModelError(
                "malformed",
                f"{self._endpoint.address} did not answer in JSON: is LLM_ENDPOINT the URL of the API? "
                f"The answer begins {start!r}",
            ) from None

    def cleaned(self, value: Any) -> Any:
        """Without the secrets that a server may echo, or characters that UTF-8 cannot store."""
        if isinstance(value, str):
            return _LONE_SURROGATE.sub("\ufffd", self._endpoint.redact(value, dummies=False))
        if isinstance(value, list):
            return [self.cleaned(item) for item in value]
        if isinstance(value, dict):
            return {self.cleaned(key): self.cleaned(item) for key, item in value.items()}
        return value

    def _call(self, method: Any, path: str, missing: str, **arguments: Any) -> str:
        endpoint = self._endpoint
        try:
            return str(method(endpoint.path + path, cast_to=self._http.Response, **arguments).text)
        except self._sdk.APIStatusError as error:
            problem = failure(endpoint, error.status_code, self._error_body(error))
            if error.status_code == 404 and missing:
                problem = ModelError("url", f"{endpoint.address} {missing} (HTTP 404)")
        except self._sdk.APITimeoutError:
            problem = ModelError(
                "timeout",
                f"{endpoint.address} did not answer in time: check that it is up, "
                f"or raise LLM_TIMEOUT (now {endpoint.timeout:g} s)",
            )
        except (self._sdk.APIError, self._http.HTTPError, self._http.InvalidURL, UnicodeError) as error:
            problem = self._unreachable(error.__cause__ or error)
        # Raised out here so that the SDK's exception, which may quote the key, is not chained to it.
        raise problem

    def _error_body(self, error: Any) -> Any:
        """OpenAI's SDK keeps only the `error` member, and some servers give the cause beside it."""
        try:
            return self.parse(error.response.text)
        except (ModelError, self._http.ResponseNotRead):
            return self.cleaned(error.body)

    def _unreachable(self, cause: BaseException) -> ModelError:
        where, why = self._endpoint.address, repr(self._endpoint.redact(str(cause))[:200])
        if isinstance(cause, self._http.ReadError | self._http.WriteError | self._http.RemoteProtocolError):
            return ModelError("server", f"{where} broke off the connection ({why})")
        return ModelError(
            "url", f"cannot reach {where}: check LLM_ENDPOINT, and that the server runs ({why})"
        )


class _LogRedactor(logging.Filter):
    """The HTTP library logs each URL, query included."""

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__()
        self._endpoint = endpoint

    def __eq__(self, other: object) -> bool:
        # A logger keeps one of each equal filter.
        return isinstance(other, _LogRedactor) and other._endpoint == self._endpoint

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args, record.exc_info = self._endpoint.redact(record.getMessage()), None, None
        return True
