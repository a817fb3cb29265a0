"""What was generated, and where a run keeps it."""

import os
import re
import shutil
from pathlib import Path

import msgspec
from msgspec import Struct

from conformance.compare.experiment import Job
from conformance.compare.replies import unpack, write_files
from conformance.languages import CACHES
from conformance.llm import Usage
from conformance.llm.journal import Journal, digest
from conformance.model.errors import UsageError
from conformance.source.files import MAX_FILE_SIZE
from conformance.source.walk import stays_inside


class Generation(Struct, frozen=True, kw_only=True):
    text: str | None = None  # the reply, unless files were made instead
    wrapped: bool = False
    failure: str | None = None
    model: str | None = None
    usage: Usage = Usage()


class Generations:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self._contents: dict[Path, str] = {}

    def key(self, job: Job) -> str:
        """Changes with whatever the generator is given."""
        given: object
        if job.variant.kind == "prompt":
            given = (job.request(), job.variant.model)
        elif job.variant.kind == "command":
            given = self.inputs(job, job.arguments(""))
        else:
            given = os.path.realpath(job.prepared())
        return digest(job.variant.name, job.case.id, job.repeat, given)

    def inputs(self, job: Job, arguments: list[str]) -> object:
        """A command's arguments, and the contents of the files that they name."""
        return arguments, [self._content(path) for path in job.named_files(arguments)]

    def _content(self, path: Path) -> str:
        if path not in self._contents:
            files = files_under(path)
            kept = [file for file in files if not stays_inside(file, self.journal.folder)]
            try:
                self._contents[path] = digest([(file.relative_to(path), file.read_bytes()) for file in kept])
            except OSError as error:
                raise UsageError(f"{error.filename}: {error.strerror}") from None
        return self._contents[path]

    def get(self, job: Job) -> Generation | None:
        if job.variant.kind == "folders":
            missing = f"{job.prepared()}: no such file or folder"
            return Generation(failure=None if os.path.exists(job.prepared()) else missing)  # noqa: PTH110
        try:
            found = msgspec.convert(self.journal.get("generation", self.key(job)), Generation)
        except msgspec.ValidationError:
            return None
        return found if found.failure or self.place(job).is_dir() else None

    def put(self, job: Job, generation: Generation) -> None:
        self.journal.put("generation", self.key(job), generation)

    def put_reply(self, job: Job, text: str, model: str | None = None, usage: Usage | None = None) -> None:
        unpacked = unpack(text)
        write_files(unpacked.files, self.emptied(job))
        self.put(job, Generation(text=text, wrapped=unpacked.wrapped, model=model, usage=usage or Usage()))

    def place(self, job: Job) -> Path:
        if job.variant.kind == "folders":
            return job.prepared()
        words = (re.sub(r"[^A-Za-z0-9_]+", "_", word)[:40] for word in (job.variant.name, job.case.id))
        name = f"{'-'.join(words)}-{job.repeat}-{self.key(job)[:12]}"
        # One level down: from a folder that is a package, reading climbs to its parent.
        return self.journal.folder / "generations" / name / "files"

    def emptied(self, job: Job) -> Path:
        folder = self.place(job)
        if not stays_inside(folder.parent, self.journal.folder):
            raise UsageError(f"{folder.parent}: a link leads out of the run's folder")
        try:
            if folder.parent.exists():
                shutil.rmtree(folder.parent)
            folder.mkdir(parents=True)
        except OSError as error:
            raise UsageError(f"{folder}: could not be made: {error.strerror or error}") from None
        return folder


def texts_under(path: Path) -> dict[str, str]:
    """The files that hold text, by name."""
    try:
        files = files_under(path)
        if sum(file.stat().st_size for file in files) > MAX_FILE_SIZE:
            raise UsageError(f"{path}: too large to read as text")
        root = path.parent if path.is_file() else path
        texts = {file.relative_to(root).as_posix(): file.read_text("utf-8-sig", "replace") for file in files}
    except OSError as error:
        raise UsageError(f"{error.filename}: {error.strerror}") from None
    return {name: text for name, text in texts.items() if "\0" not in text}


def files_under(path: Path) -> list[Path]:
    """Without links, hidden files and caches. A file stands for itself."""
    if path.is_file():
        return [path]
    found = []
    for folder, folders, names in os.walk(path):
        folders[:] = [name for name in folders if not name.startswith(".") and name not in CACHES]
        found += [Path(folder, name) for name in names if not name.startswith(".")]
    return sorted(file for file in found if file.is_file() and not file.is_symlink())
