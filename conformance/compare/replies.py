"""Finds the files in a reply, fenced or not. Their names are the model's, so none is trusted."""

import re
import textwrap
from collections.abc import Callable
from itertools import takewhile
from pathlib import Path, PurePosixPath

from msgspec import Struct

from conformance.languages import LANGUAGES, SUFFIXES, is_source
from conformance.model.errors import UsageError

_SUFFIXES = "|".join(
    [*(suffix[1:] for suffix in SUFFIXES), "toml|xml|txt|jsonl?|csv|properties|ya?ml|gradle|kts|cfg|md|sh"]
)
_PACKAGE_MARKERS = tuple(language.package_marker for language in LANGUAGES if language.package_marker)
# Node.js is no file.
_NAME = rf"(?!(?:Node|Next|Vue|Nest|Express)\.)(?:[A-Za-z]:)?[\w./\\~-]*\.(?:{_SUFFIXES})(?!\.?\w)"
_NAMED = re.compile(rf"(?<![\w./\\~-])({_NAME})")
_LABEL = r"(?:file(?: ?name)?|path)\s*:\s*"
_HEADER = re.compile(
    rf"(?:#+|//|<!--|/\*|[=-]{{2,}}>?|(?={_LABEL}))[ =-]*(?:{_LABEL})?({_NAME})[ =*/<>-]*", re.I
)
_OPENING = re.compile(r"( *)(`{3,}|~{3,})([^`]*)")
# A fence that shares its line with prose or with the code, or a reply that is one span of inline code.
_INLINE = re.compile(
    r"(?<!\S)```(?:([\w+-]*) *\n|(json) )?((?:(?!```).)+)```(?!\S)|\A\s*`([^`\n]+)`\s*\Z", re.S
)
# A capitalised word and then another, a list item, or one word with its stop; not ending as code does.
_SENTENCE = re.compile(
    r"(?:[A-ZÀ-Ý][a-zà-ÿ'’]*[,!.]? [\w`]|(?:[-*]|\d+\.) \S|\*\*\w).*(?<![;{(,])|[^\W\d_]+[.!]"
)
_LONGEST_STEP, _DEEPEST, _LONGEST_CAPTION = 100, 20, 300
_Block = tuple[str, str, list[str]]  # its file name, its label and its lines


class Unpacked(Struct, frozen=True):
    files: dict[str, str]
    wrapped: bool  # there was something beside the code: fences or prose


def unpack(reply: str) -> Unpacked:
    lines = _lines(reply)
    blocks = _any_fenced(lines)
    wrapped = bool(blocks)
    if not blocks:
        code = _without_prose(lines)
        blocks, wrapped = [("", "", code)], "".join(code).strip() not in ("", "".join(lines).strip())
    files: dict[str, str] = {}
    for name, language, body in blocks:
        for given, text in _sections(name, body):
            if chosen := _inside(given) if given else _default_name(language, text, files):
                files[chosen] = text
    return Unpacked(files, wrapped)


def blocks_of(reply: str, parses: Callable[[str], bool] | None = None) -> list[tuple[str, str]]:
    """The label and the text of each piece of code. A reply with no fence that `parses` is kept whole."""
    lines = _lines(reply)
    blocks = _any_fenced(lines)
    if not blocks:
        blocks = [("", "", lines if parses and parses("\n".join(lines)) else _without_prose(lines))]
    return [(label, "\n".join(body)) for _, label, body in blocks if "".join(body).strip()]


def is_sentence(line: str) -> bool:
    return bool(_SENTENCE.fullmatch(line.rstrip()))


def _lines(reply: str) -> list[str]:
    return reply.removeprefix("\ufeff").replace("\r\n", "\n").split("\n")


def _any_fenced(lines: list[str]) -> list[_Block]:
    text = "\n".join(lines)
    # A fence inside a docstring does not wrap the code.
    # Prose with inline code may parse as a secondary language, so the text must also look like it.
    likely = (each for each in LANGUAGES if not each.select or each.default_name("", text, ()))
    if any(each.parses(text) for each in likely if each.parses):
        return []
    blocks, inline = _fenced(lines), _INLINE.search(text)
    opening = _first_opening(lines)
    # A block that opens after prose on the same line ends on what looks like an opening fence.
    if not inline or (blocks and not inline.start() < opening < inline.end()):
        return blocks
    # Backticks in a string or a comment of bare code wrap nothing.
    before = text[: inline.start()].rpartition("\n")[2]
    if before.strip() and not (is_sentence(before) or re.fullmatch(r"\w[\w ]*:\s*", before)):
        return blocks
    return [
        ("", (found[1] or found[2] or "").lower(), (found[3] or found[4]).split("\n"))
        for found in _INLINE.finditer(text)
    ]


def _first_opening(lines: list[str]) -> int:
    return sum(len(line) + 1 for line in takewhile(lambda line: not _OPENING.fullmatch(line), lines))


def write_files(files: dict[str, str], folder: Path) -> None:
    """`folder` is new and empty, so no link in it can lead out."""
    folders = {str(parent) for name in files for parent in PurePosixPath(name).parents}
    for name in files.keys() - folders:
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(files[name].encode(errors="replace"))
        except OSError as error:
            raise UsageError(f"{folder / name}: could not be written: {error.strerror}") from None


def _fenced(lines: list[str]) -> list[_Block]:
    """The last block may be left open."""
    blocks, caption = [], ""
    remaining = iter(lines)
    for line in remaining:
        if not (opening := _OPENING.fullmatch(line)):
            caption = line.strip() or caption
            continue
        indent, fence, info = opening.groups()
        closing = re.compile(rf" {{0,{len(indent) + 3}}}{fence}{fence[0]}*\s*")
        body = []
        for inner in remaining:
            if closing.fullmatch(inner):
                break
            body.append(inner)
        language = re.split(r"[\s:]", info.strip().lower())[0]
        text = textwrap.dedent("\n".join(body)) if indent else "\n".join(body)
        blocks.append((_name_for(info, caption, language, text), language, text.split("\n")))
        caption = ""
    return blocks


def _name_for(info: str, caption: str, language: str, text: str) -> str:
    if named := _NAMED.search(info[:_LONGEST_CAPTION]):
        return named[1]
    # "Run server.py with:" names a file, but not the block that follows.
    if language in ("bash", "sh", "shell", "console", "powershell"):
        return ""
    suffix = PurePosixPath(_default_name(language, text, {}) or "").suffix
    names: list[str] = _NAMED.findall(caption[:_LONGEST_CAPTION])
    fitting = (name for name in names if (name.endswith(suffix) if suffix else not is_source(name)))
    return next(fitting, "")


def _without_prose(lines: list[str]) -> list[str]:
    """Only whole sentences at either end go: broken code stays broken."""
    kept = [index for index, line in enumerate(lines) if line.strip() and not is_sentence(line)]
    return lines[kept[0] : kept[-1] + 1] if kept else []


def _sections(name: str, lines: list[str]) -> list[tuple[str, str]]:
    """Splits at lines such as `# file: server.py` or `=== pom.xml ===`."""
    sections: list[tuple[str, list[str]]] = [(name, [])]
    for line in lines:
        header = _HEADER.fullmatch(line.rstrip()) if len(line) < _LONGEST_CAPTION else None
        if header and (
            not sections[-1][1]
            or not sections[-1][1][-1].strip()
            or "file" in line.lower()
            or line[0] in "=-"
        ):
            sections.append((header[1], []))
        else:
            sections[-1][1].append(line)
    texts = [(given, "\n".join(body).strip("\n") + "\n") for given, body in sections]
    return [(given, text) for given, text in texts if text.strip() or given.endswith(_PACKAGE_MARKERS)]


def _inside(name: str) -> str:
    """A name that would lead out of the folder keeps its last step only."""
    steps = [step for step in re.split(r"[/\\:]", name) if step != "."]
    leads_out = ":" in name or any(not step.strip(".") or step.startswith("~") for step in steps)
    kept = steps[-1:] if leads_out or len(steps) > _DEEPEST else steps
    return "/".join(step.encode()[-_LONGEST_STEP:].decode(errors="ignore") for step in kept)


def _default_name(language: str, text: str, taken: dict[str, str]) -> str | None:
    names = (each.default_name(language, text, taken) for each in LANGUAGES)
    return next((_inside(name) for name in names if name), None)
