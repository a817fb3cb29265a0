"""Keeps each mutant, its diff and what the scorer said of it, in a folder that can be handed in."""

import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from conformance.model.errors import UsageError
from conformance.model.scorer import Scoring
from conformance.mutation.copies import is_left_out, write_copy
from conformance.mutation.jobs import Attempt
from conformance.source.tree import Tree


class EvidenceFolder:
    """As a context, it takes away what it wrote unless the run reaches its end."""

    def __init__(self, folder: Path, tree: Tree) -> None:
        self._folder = folder
        self._tree = tree
        self._made: list[Path] = []
        with self._writing():
            self._existed = os.path.lexists(folder)
            if self._existed and (not folder.is_dir() or any(folder.iterdir())):
                raise UsageError(f"{folder}: already exists; the evidence needs a new or empty folder")
        if _would_be_read(folder, tree):
            raise UsageError(f"{folder}: inside the project, where the mutants would be read as its sources")

    def __enter__(self) -> "EvidenceFolder":
        with self._writing():
            self._folder.mkdir(parents=True, exist_ok=True)
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if error is None:
            return
        for path in self._made:
            shutil.rmtree(path, ignore_errors=True)
        if not self._existed:
            with suppress(OSError):
                self._folder.rmdir()

    def keep_baseline(self, baseline: Scoring) -> None:
        with self._writing():
            _write_files(self._new_folder("baseline"), baseline.files)

    def keep(self, number: int, attempt: Attempt) -> None:
        mutant = attempt.trial.mutant
        with self._writing():
            folder = self._new_folder(f"{number:04}-{re.sub(r'[^A-Za-z0-9_-]', '_', mutant.operator.id)}")
            write_copy(mutant.apply(self._tree), folder / "mutant")
            diff = f"{mutant.diff(self._tree)}\n".encode(errors="backslashreplace")
            _write_files(folder, {"change.diff": diff, "trial.json": _record(attempt)})
            _write_files(folder / "mutated", attempt.mutated)
            _write_files(folder / "restored", attempt.restored)

    def _new_folder(self, name: str) -> Path:
        folder = self._folder / name
        folder.mkdir()
        self._made.append(folder)
        return folder

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UsageError(f"{self._folder}: the evidence could not be kept: {error}") from None


def _would_be_read(folder: Path, tree: Tree) -> bool:
    if tree.root is None:
        return False
    root, real = Path(os.path.realpath(tree.root)), Path(os.path.realpath(folder))
    way = [step for step in (real, *real.parents) if step.is_relative_to(root)]
    return bool(way) and not any(is_left_out(tree, step) for step in way[:-1])


def _write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def _record(attempt: Attempt) -> bytes:
    trial, operator = attempt.trial, attempt.trial.mutant.operator
    document = {
        "schema_version": 1,
        "operator": operator.id,
        "kind": operator.kind,
        "rule": operator.rule,
        "summary": operator.summary,
        "subject": trial.mutant.label,
        "outcome": trial.outcome,
        "reacted": trial.reacted,
        "red_tests": [
            {"name": test.name, "rules": test.rules, "right": test.right} for test in trial.red_tests
        ],
        "detail": trial.detail or None,
    }
    return json.dumps(document, indent=2).encode() + b"\n"
