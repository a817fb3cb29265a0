"""Scores one generation with the user's own command, in a copy of its files."""

import re
import shutil
import tempfile
from pathlib import Path

from msgspec import Struct

from conformance.compare.experiment import Job, Scorer
from conformance.compare.generations import Generation, texts_under
from conformance.compare.replies import blocks_of
from conformance.compare.results import FULL_SCORE
from conformance.model.errors import UsageError
from conformance.model.scorer import ScorerError
from conformance.mutation.outside.causes import quoted
from conformance.mutation.outside.process import Ended, run_command

_NUMBER = re.compile(r"\d+(?:\.\d+)?(?:[eE]-\d+)?")


class Mark(Struct, frozen=True):
    score: float | None  # None: the command gave no answer, which says nothing about the variant
    problem: str | None = None


def mark_with_command(scorer: Scorer, job: Job, generation: Generation, place: Path) -> Mark:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        root = Path(scratch).resolve()
        try:
            paths = _laid_out(generation, place, root)
        except (OSError, UsageError) as error:
            return Mark(None, f"the scorer's copy could not be made: {error}")
        try:
            ended = run_command(job.filled(scorer.command or (), **paths), scorer.seconds, root / "files")
        except ScorerError as error:
            return Mark(None, f"the scorer failed: {error}")
    return _read(ended.with_path_as(root, "<copy>"), scorer)


def _laid_out(generation: Generation, place: Path, root: Path) -> dict[str, str]:
    output, reply, code = root / "files", root / "reply.txt", root / "code.txt"
    if place.is_dir():
        shutil.copytree(place, output, symlinks=True)
    else:
        output.mkdir()
        shutil.copy(place, output)
    if generation.text is None:
        whole = first = "\n\n".join(texts_under(place).values())
    else:
        whole = generation.text
        # Code that reads like a sentence, as a regular expression may, is all there is.
        first = next((text for _, text in blocks_of(whole)), whole)
    reply.write_bytes(whole.encode(errors="replace"))
    code.write_bytes(first.encode(errors="replace"))
    return {"output": str(output), "reply": str(reply), "code": str(code)}


def _read(ended: Ended, scorer: Scorer) -> Mark:
    if ended.status is None:
        return Mark(None, f"the scorer was stopped after {scorer.seconds:g} s")
    if ended.status == 1 and not scorer.prints_score:
        return Mark(0.0, f"the scorer rejected it: {ended.summary}")
    if ended.status != 0:
        return Mark(None, f"the scorer failed: {ended.summary}")
    if not scorer.prints_score:
        return Mark(FULL_SCORE)
    last = ended.stdout.decode(errors="replace").strip().rpartition("\n")[2].strip()
    if _NUMBER.fullmatch(last) and float(last) <= FULL_SCORE:
        return Mark(float(last))
    return Mark(None, f"the scorer's last line is not a number from 0 to 10: '{quoted(last)}'")
