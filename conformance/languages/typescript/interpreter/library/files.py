"""Paths, URLs of files, and the project's own files. Any other file is unknown."""

import posixpath
import re
from collections.abc import Callable
from functools import partial

from conformance.languages.typescript.interpreter.library.table import (
    Inexact,
    Table,
    as_text,
    charge,
    charge_text,
    new_array,
    new_object,
    only_text,
)
from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    OPAQUE,
    UNDEFINED,
    Arguments,
    Native,
    Object,
    Promise,
    Run,
    Runtime,
    Value,
)

models = Table()

_SCHEME = "file://"
_PLAIN_PATH = re.compile(r"[A-Za-z0-9_@+./-]+")  # a URL needs no escape for it


def _normalized(path: str) -> str:
    normal = posixpath.normpath(re.sub("^/+", "/", path))
    return normal + "/" if path.endswith("/") and normal != "/" else normal


def _joined(*parts: str) -> str:
    return _normalized("/".join(filter(None, parts)))


def _resolved(*parts: str) -> str:
    if not (path := posixpath.join("", *parts)).startswith("/"):
        raise Inexact  # it depends on the working directory
    return _normalized(path).rstrip("/") or "/"


def _dirname(path: str) -> str:
    folder, slash, _ = path.rstrip("/").rpartition("/")
    if path.startswith("//"):
        raise Inexact
    return folder or ("/" if slash or path.startswith("/") else ".")


def _basename(path: str, suffix: str = "") -> str:
    if (name := path.rstrip("/").rpartition("/")[2]) == suffix:
        raise Inexact
    return name.removesuffix(suffix)


def _extname(path: str) -> str:
    name = _basename(path)
    return name[name.rfind(".") :] if name.rfind(".") > 0 and name != ".." else ""


def _relative(start: str, end: str) -> str:
    return "" if _resolved(start) == _resolved(end) else posixpath.relpath(_resolved(end), _resolved(start))


def _on_texts(operation: Callable[..., Value], rt: Runtime, call: Arguments) -> Value:
    texts = [only_text(rt, it) for it in call.values]
    charge_text(rt, sum(map(len, texts)))
    try:
        return OPAQUE if call.is_open else operation(*texts)
    except TypeError:  # the number of arguments
        raise Inexact from None


_PATH: dict[str, Callable[..., Value]] = {
    "join": _joined,
    "normalize": _normalized,
    "dirname": _dirname,
    "basename": _basename,
    "extname": _extname,
    "relative": _relative,
    "isAbsolute": posixpath.isabs,
}
for _name, _operation in _PATH.items():
    models.model(f"path.{_name}", f"path.posix.{_name}", f"path/posix.{_name}")(
        partial(_on_texts, _operation)
    )


@models.model("path.resolve", "path.posix.resolve", "path/posix.resolve")
def _resolve(rt: Runtime, call: Arguments) -> Value:
    """What comes before an absolute path does not matter, so it may be unknown."""
    starts = [index for index, it in enumerate(call.values) if isinstance(it, str) and it.startswith("/")]
    if call.is_open or not starts:
        raise Inexact
    return _on_texts(_resolved, rt, Arguments(call.values[starts[-1] :], call.place))


@models.model("path.parse")
def _parse(rt: Runtime, call: Arguments) -> Value:
    name = _basename(path := only_text(rt, call.get(0)))
    if name == "..":
        raise Inexact
    parts = {"root": OPAQUE, "dir": _dirname(path) if "/" in path.rstrip("/") else "", "base": name}
    return new_object(rt, call, parts | {"ext": _extname(name), "name": name.removesuffix(_extname(name))})


class _FileUrl(Object):
    __slots__ = ("path",)

    def __init__(self, path: str) -> None:
        super().__init__()
        self.path = path
        href = _SCHEME + path
        self.properties.update(href=href, pathname=path, toString=Native(lambda rt, call: href))

    def member(self, rt: Runtime, key: str) -> Value:
        return ABSENT if key == "then" else OPAQUE


def _path_in(url: Value) -> str:
    if isinstance(url, _FileUrl):
        return url.path
    if not isinstance(url, str) or not url.startswith(f"{_SCHEME}/") or re.search(r"[%?#\\]", url):
        raise Inexact
    return url.removeprefix(_SCHEME)


@models.model("URL", "url.URL")
def _url(rt: Runtime, call: Arguments) -> Value:
    if call.get(1) is UNDEFINED:
        return _FileUrl(_normalized(_path_in(call.get(0))))
    if not _PLAIN_PATH.fullmatch(relative := as_text(rt, call.get(0))) or "//" in relative:
        raise Inexact
    ending = "/" if relative.rpartition("/")[2] in (".", "..") else ""
    return _FileUrl(_normalized(posixpath.join(posixpath.dirname(_path_in(call.get(1))), relative + ending)))


models.model("url.fileURLToPath")(lambda rt, call: _path_in(call.get(0)))
models.model("url.pathToFileURL")(lambda rt, call: _FileUrl(_path(rt, call)))


def _path(rt: Runtime, call: Arguments) -> str:
    return _resolved(path.path if isinstance(path := call.get(0), _FileUrl) else only_text(rt, path))


def _is_utf8(rt: Runtime, options: Value) -> bool:
    encoding = rt.get(options, "encoding") if isinstance(options, Object) else options
    return isinstance(encoding, str) and encoding.lower() in ("utf8", "utf-8")


class Buffer(Object):
    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text
        self.properties["toString"] = Native(self._decode)

    def _decode(self, rt: Runtime, call: Arguments) -> Value:
        return self.text if not call.values or _is_utf8(rt, call.get(0)) else OPAQUE

    def member(self, rt: Runtime, key: str) -> Value:
        return ABSENT if key == "then" else OPAQUE


def _read(rt: Runtime, call: Arguments) -> Value:
    file = rt.find(_path(rt, call))
    if file is None or file.problem or len(call.values) > 2:
        raise Inexact
    charge(rt, len(file.text) // 256)
    try:
        text = file.encode().decode()  # with its own line ends
    except UnicodeError:
        raise Inexact from None
    if call.get(1) is UNDEFINED:
        return Buffer(text)
    return text if _is_utf8(rt, call.get(1)) else OPAQUE


def _kind(rt: Runtime, call: Arguments, path: str) -> Object:
    is_file = rt.find(path) is not None
    if not is_file and not rt.names_in(path):
        raise Inexact  # it may be put there later
    status = new_object(
        rt, call, {"isFile": Native(lambda *_: is_file), "isDirectory": Native(lambda *_: not is_file)}
    )
    status.is_open = True
    return status


def _list(rt: Runtime, call: Arguments) -> Value:
    folder, options = _path(rt, call), call.get(1)
    keys = (
        []
        if options is UNDEFINED or (_is_utf8(rt, options) and isinstance(options, str))
        else rt.own_keys(options)
    )
    if not (names := sorted(rt.names_in(folder))) or keys not in ([], ["withFileTypes"]):
        raise Inexact
    if any(it.endswith((".ts", ".mts", ".cts")) and ".d." not in it for it in names):
        raise Inexact  # what runs is the compiler's output, whose files have other names
    if not keys or rt.get(options, "withFileTypes") is False:
        return new_array(rt, call, names)
    entries = [_kind(rt, call, f"{folder}/{it}") for it in names]
    for entry, name in zip(entries, names, strict=True):
        entry.properties["name"] = name
    return new_array(rt, call, entries)


def _promising(run: Run, rt: Runtime, call: Arguments) -> Value:
    return Promise(run(rt, call))


_FILE_SYSTEM: dict[str, Run] = {
    "readFile": _read,
    "readdir": _list,
    "stat": lambda rt, call: _kind(rt, call, _path(rt, call)),
}
for _name, _run in _FILE_SYSTEM.items():
    models.model(f"fs.{_name}Sync", f"fs-extra.{_name}Sync")(_run)
    models.model(f"fs/promises.{_name}", f"fs.promises.{_name}")(partial(_promising, _run))
models.model("fs.existsSync", "fs-extra.existsSync")(lambda rt, call: bool(_kind(rt, call, _path(rt, call))))
