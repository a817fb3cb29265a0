"""A run's folder: every case, reply and score is saved as it arrives, so that a run can resume."""

import hashlib
import json
import os
import threading
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from conformance.llm.endpoint import Endpoint, endpoint_from_env
from conformance.llm.messages import ErrorKind, Model, ModelError, Reply, Request, Usage
from conformance.model.errors import UsageError

SCHEMA_VERSION = 1
FILE_NAME = "journal.jsonl"
_FORMAT = "mcp-conformance run"
# The model did answer, and was paid. Any other failure is tried again.
_KEPT_FAILURES = ("refused", "truncated")


class _Line(msgspec.Struct):
    kind: str
    key: str
    record: Any


class _Failure(msgspec.Struct):
    kind: ErrorKind
    message: str
    usage: Usage


class _Outcome(msgspec.Struct):
    reply: Reply | None = None
    error: _Failure | None = None


def digest(*parts: object) -> str:
    """A key made from JSON values, dataclasses and records. The order of keys counts: a model sees it."""
    return hashlib.sha256(json.dumps(parts, default=_plain).encode()).hexdigest()


def reply_key(model: str, address: str, request: Request, repeat: int = 0, scope: str = "") -> str:
    return digest(model, address, request, repeat, scope)


def _plain(value: object) -> Any:
    return msgspec.to_builtins(value, enc_hook=str)


class Journal:
    """Append-only, and safe in threads. `paid` and `replayed` count tokens since it was opened."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.paid = self.replayed = Usage()
        self._path = self.folder / FILE_NAME
        self._lock = threading.Lock()
        self._records: dict[tuple[str, str], str] = {}
        self._asking: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._endpoints: list[Endpoint] = []
        # A generator or a live server may echo the key, though no model is asked.
        with suppress(UsageError):
            self._endpoints += filter(None, [endpoint_from_env("any")])
        try:
            self._open()
        except OSError as error:
            raise UsageError(f"{self.folder}: cannot hold a run: {error.strerror or error}") from None

    def get(self, kind: str, key: str) -> Any:
        """The last record put there, as JSON values, or None."""
        line = self._records.get((kind, key))
        return None if line is None else json.loads(line)["record"]

    def put(self, kind: str, key: str, record: object) -> None:
        """`record` is made of JSON values, dataclasses and records. The kind `reply` is taken."""
        line = json.dumps({"kind": kind, "key": key, "record": self._without_secrets(_plain(record))})
        with self._lock:
            if self._records.get((kind, key)) != line:
                self._append(line)
                self._records[kind, key] = line

    def model(self, model: Model, endpoint: Endpoint | None, repeat: int = 0, scope: str = "") -> Model:
        """`model`, with its replies saved and replayed. Make one for each task.

        Tasks that send the same request share a reply, unless `repeat` or `scope` (such as a
        variant's name) differs. A request sent again through the same wrapper gets a reply of its own.
        """
        with self._lock:
            if endpoint and endpoint not in self._endpoints:
                self._endpoints = [*self._endpoints, endpoint]
        return _SavedModel(self, model, endpoint.address if endpoint else "", repeat, scope)

    def replay(self, key: str) -> Reply | ModelError | None:
        """What was saved under this `reply_key`, if it need not be asked again. Counts its tokens."""
        try:
            saved = msgspec.convert(self.get("reply", key), _Outcome)
        except msgspec.ValidationError:
            return None
        # An older journal may hold an empty reply as if it were an answer.
        outcome: Reply | ModelError | None = saved.reply if saved.reply and not saved.reply.is_empty else None
        if saved.error and saved.error.kind in _KEPT_FAILURES:
            outcome = ModelError(saved.error.kind, saved.error.message, saved.error.usage)
        if outcome is not None:
            with self._lock:
                self.replayed += outcome.usage
        return outcome

    def save(self, key: str, outcome: Reply | ModelError) -> None:
        """For what has just been paid for. Counts its tokens."""
        with self._lock:
            self.paid += outcome.usage
        if isinstance(outcome, ModelError):
            self.put("reply", key, {"error": _Failure(outcome.kind, str(outcome), outcome.usage)})
        else:
            self.put("reply", key, {"reply": outcome})

    def ask(self, key: str, model: Model, request: Request) -> Reply | ModelError:
        with self._lock:
            turn = self._asking[key]
        with turn:  # Two tasks that ask the same thing at once pay once.
            outcome = self.replay(key)
            if outcome is None:
                try:
                    outcome = model.complete(request)
                except ModelError as error:
                    outcome = error
                self.save(key, outcome)
            return outcome

    def _without_secrets(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self._without_secrets(key): self._without_secrets(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._without_secrets(item) for item in value]
        if isinstance(value, str):
            for endpoint in self._endpoints:
                value = endpoint.redact(value, dummies=False)
        return value

    def _open(self) -> None:
        if self.folder.exists() and not self.folder.is_dir():
            raise UsageError(f"{self.folder}: is a file, and a run is saved in a folder")
        self.folder.mkdir(parents=True, exist_ok=True)
        if self._path.is_symlink():
            raise UsageError(f"{self._path}: is a link, and a run is saved only inside its folder")
        if not self._path.exists() and any(self.folder.iterdir()):
            raise UsageError(f"{self.folder}: holds files that are not a saved run: name an empty folder")
        header = json.dumps({"format": _FORMAT, "schema_version": SCHEMA_VERSION})
        text = self._path.read_text("utf-8", "replace") if self._path.exists() else ""
        if header.startswith(text):  # New, or cut before its first line ended.
            self._append(header[len(text) :])
            return
        first, *lines = text.split("\n")
        self._check_header(first)
        self._load(lines)
        if not text.endswith("\n"):
            self._append("")

    def _check_header(self, line: str) -> None:
        header = _parsed(line)
        if not isinstance(header, dict) or header.get("format") != _FORMAT:
            raise UsageError(f"{self._path}: is not the journal of a saved run: name an empty folder")
        if (version := header.get("schema_version")) != SCHEMA_VERSION:
            raise UsageError(
                f"{self._path}: schema_version {version!r} is not supported; this release reads "
                f"{SCHEMA_VERSION}: upgrade, or name an empty folder"
            )

    def _load(self, lines: Sequence[str]) -> None:
        for line in lines:
            try:
                entry = msgspec.convert(_parsed(line), _Line)
            except msgspec.ValidationError:
                continue  # Cut by a crash, in this run's past: that step is done again.
            self._records[entry.kind, entry.key] = line

    def _append(self, line: str) -> None:
        try:
            with self._path.open("ab") as file:
                file.write(f"{line}\n".encode())
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise UsageError(f"{self._path}: could not be written: {error.strerror or error}") from None


def _parsed(line: str) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


class _SavedModel:
    def __init__(self, journal: Journal, model: Model, address: str, repeat: int, scope: str) -> None:
        self.name = model.name
        self._journal, self._model = journal, model
        self._address, self._repeat, self._scope = address, repeat, scope
        self._asked: Counter[str] = Counter()
        self._lock = threading.Lock()

    def complete(self, request: Request) -> Reply:
        key = reply_key(self.name, self._address, request, self._repeat, self._scope)
        with self._lock:
            before = self._asked[key]
            self._asked[key] += 1
        outcome = self._journal.ask(f"{key}-{before}" if before else key, self._model, request)
        if isinstance(outcome, ModelError):
            raise outcome
        return outcome
