"""Lists archives and folders alike, and unpacks them within limits: regular files only, in one folder."""

import errno
import os
import stat
import struct
import tarfile
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import IO, Literal

from msgspec import Struct

from conformance.model.errors import UsageError

Kind = Literal["file", "folder", "link"]  # a device or a pipe counts as a link

_SUFFIXES = (".tar.gz", ".tar.bz2", ".tar.xz", ".tgz", ".tar", ".zip", ".rar", ".7z")
_COMPRESSORS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ": "lzma"}
_FOREIGN = {b"Rar!": "RAR", b"7z\xbc\xaf": "7z"}
_UTF8_FLAG, _ENCRYPTED_FLAG, _UNICODE_PATH_FIELD = 0x800, 0x1, 0x7075
_TAR_MAGIC, _TAR_MAGIC_AT = b"ustar", 257
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_CHUNK = 1 << 20
_MAX_DEPTH = 100  # folders; removing them again is recursive
_NEVER_A_BOMB = 20_000_000  # bytes; small files may well be all blanks
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, struct.error, EOFError, ValueError)


class ArchiveError(Exception):
    """The message names the cause, and no path of this machine."""


class UnsafeArchive(ArchiveError):
    """It passes a limit, or names a path outside its folder."""


class Limits(Struct, frozen=True, kw_only=True):
    size: int = 500_000_000  # bytes, once unpacked
    files: int = 20_000
    ratio: int = 200
    nesting: int = 3


class Member(Struct, frozen=True):
    name: str  # with forward slashes, and accents as they were written; not yet known to be safe
    kind: Kind
    open: Callable[[], IO[bytes]]
    executable: bool = False


def composed(name: str) -> str:
    """macOS writes an accent apart from its letter, and code that names the file does not."""
    return unicodedata.normalize("NFC", name)


def archive_stem(name: str) -> str | None:
    """The name without its suffix, if it is an archive's."""
    return next((name[: -len(suffix)] for suffix in _SUFFIXES if name.lower().endswith(suffix)), None)


@contextmanager
def open_archive(path: Path, limits: Limits) -> Iterator[list[Member]]:
    """The format is told from the content, since people rename archives."""
    with ExitStack() as held:
        with _explaining():
            file = held.enter_context(path.open("rb"))
            head = file.read(tarfile.BLOCKSIZE)
            file.seek(0)
            for magic, name in _FOREIGN.items():
                if head.startswith(magic):
                    raise ArchiveError(f"{name} archives are not read; use zip or tar.gz")
            if not head:
                raise ArchiveError("the archive is an empty file")
            most = max(_NEVER_A_BOMB, limits.ratio * path.stat().st_size)
            if _is_zip(path, head):
                members = _zip_members(held.enter_context(zipfile.ZipFile(file)), most, limits)
            else:
                plain = held.enter_context(tempfile.TemporaryFile())
                _decompress(file, head, plain, most, limits)
                members = _tar_members(held.enter_context(tarfile.TarFile(fileobj=plain, encoding="utf-8")))
        yield members


def _is_zip(path: Path, head: bytes) -> bool:
    if head.startswith(_TAR_MAGIC, _TAR_MAGIC_AT) or head.startswith(tuple(_COMPRESSORS)):
        return False
    return head.startswith(b"PK") or path.suffix.lower() == ".zip"


@contextmanager
def needing_room() -> Iterator[None]:
    """A full disk stops the job, since it is no fault of what is being unpacked."""
    try:
        yield
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise UsageError(
            f"the temporary folder could not be written: {error.strerror}; free some space, or set TMPDIR"
        ) from None


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        with needing_room():
            yield
    except NotImplementedError as error:
        raise ArchiveError(f"the archive uses a feature that is not read ({error})") from None
    except OSError as error:
        raise ArchiveError(error.strerror or "the archive is damaged or cut short") from None
    except Exception as error:
        if isinstance(error, _DAMAGE) or type(error).__name__ == "LZMAError":  # lzma may not be built in
            raise ArchiveError("the archive is damaged or cut short") from None
        raise


def _too_dense(limits: Limits) -> UnsafeArchive:
    return UnsafeArchive(f"the archive unpacks to more than {limits.ratio} times its size")


def _too_large(limits: Limits) -> UnsafeArchive:
    return UnsafeArchive(f"it holds more than {limits.size:,} bytes once unpacked")


def _zip_members(archive: zipfile.ZipFile, most: int, limits: Limits) -> list[Member]:
    if sum(info.file_size for info in archive.infolist()) > most:
        raise _too_dense(limits)
    members = []
    for info in archive.infolist():
        name, mode = _tidy(_zip_name(info).replace("\\", "/")), info.external_attr >> 16
        is_folder = info.filename.endswith(("/", "\\"))
        kind: Kind = "link" if stat.S_ISLNK(mode) else "folder" if is_folder else "file"
        members.append(Member(name, kind, partial(_open_zipped, archive, info), bool(mode & stat.S_IXUSR)))
    return members


def _open_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & _ENCRYPTED_FLAG:
        raise ArchiveError("the archive is protected by a password")
    # With any other method, zipfile puts no bound on what one read inflates.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ArchiveError("the archive is not compressed with Deflate, the usual method of zip")
    return archive.open(info)


def _zip_name(info: zipfile.ZipInfo) -> str:
    if info.flag_bits & _UTF8_FLAG:
        return info.orig_filename
    raw, extra = info.orig_filename.encode("cp437"), info.extra
    while len(extra) >= 4:
        field, size = struct.unpack_from("<HH", extra)
        if field == _UNICODE_PATH_FIELD and extra[5:9] == struct.pack("<L", zlib.crc32(raw)):
            return extra[9 : 4 + size].decode(errors="replace")
        extra = extra[4 + size :]
    # CP850 has every accented letter of CP437 at the same place, and more where that one draws boxes.
    return _decoded(raw, "cp850")


def _decoded(raw: bytes, fallback: str) -> str:
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode(fallback)


def _unix_name(name: str) -> str:
    raw = name.encode(errors="surrogateescape")
    return _tidy(_decoded(raw, "cp850" if any(0x80 <= byte < 0xA0 for byte in raw) else "latin-1"))


def _tidy(name: str) -> str:
    steps = [step for step in name.split("/") if step not in ("", ".")]
    return "/" * (name.startswith("/") and bool(steps)) + "/".join(steps)


def _decompress(file: IO[bytes], head: bytes, plain: IO[bytes], most: int, limits: Limits) -> None:
    """All of it first: that bounds tar's own headers too, and checks the sum at the end."""
    module = next((name for magic, name in _COMPRESSORS.items() if head.startswith(magic)), None)
    with import_module(module).open(file) if module else file as stream:
        while chunk := stream.read(_CHUNK):
            plain.write(chunk)
            if plain.tell() > min(most, limits.size):
                raise _too_dense(limits) if most < limits.size else _too_large(limits)
    plain.seek(0)


def _tar_members(archive: tarfile.TarFile) -> list[Member]:
    def content(info: tarfile.TarInfo) -> IO[bytes]:
        stream = archive.extractfile(info)
        assert stream
        return stream

    return [
        Member(
            _unix_name(info.name),
            "file" if info.isreg() else "folder" if info.isdir() else "link",
            partial(content, info),
            bool(info.mode & stat.S_IXUSR),
        )
        for info in archive
    ]


def disk_members(path: Path, name: str, enters: Callable[[str], bool]) -> Iterator[Member]:
    """A file, or a folder and what it holds, under the given name. No link is followed."""
    pending = [(path, _unix_name(name))]
    while pending:
        path, name = pending.pop()
        try:
            mode = path.lstat().st_mode
            inside = sorted(path.iterdir()) if stat.S_ISDIR(mode) and enters(name) else []
        except OSError as error:
            yield Member(name, "file", partial(_refuse, error))
            continue
        kind: Kind = "file" if stat.S_ISREG(mode) else "folder" if stat.S_ISDIR(mode) else "link"
        yield Member(name, kind, partial(_open_file, path), bool(mode & stat.S_IXUSR))
        pending += [(each, f"{name}/{_unix_name(each.name)}") for each in reversed(inside)]


def _open_file(path: Path) -> IO[bytes]:
    return path.open("rb")


def _refuse(error: OSError) -> IO[bytes]:
    raise error


class Unpacker:
    """All that one unpacker writes counts against the same limits."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.links: list[str] = []  # the names that were left out
        self._size = self._files = 0

    def write(self, members: Iterable[Member], folder: Path) -> None:
        for member in members:
            steps = composed(member.name).split("/")
            if member.name and any(_leads_out(step) for step in steps):
                raise UnsafeArchive(f"the path '{member.name}' leads out of the archive")
            if len(steps) > _MAX_DEPTH:
                raise UnsafeArchive(f"its folders are nested more than {_MAX_DEPTH} deep")
            if member.kind == "link":
                self.links.append(member.name)
            elif member.kind == "file" and member.name:
                try:
                    with _explaining():
                        self._write_file(member, folder.joinpath(*steps))
                except UnsafeArchive:
                    raise
                except ArchiveError as error:
                    raise ArchiveError(f"{error} (at {member.name})") from None

    def _write_file(self, member: Member, target: Path) -> None:
        self._files += 1
        if self._files > self.limits.files:
            raise UnsafeArchive(f"it holds more than {self.limits.files:,} files")
        target.parent.mkdir(parents=True, exist_ok=True)
        with member.open() as source, target.open("wb") as copy:
            while chunk := source.read(_CHUNK):
                self._size += len(chunk)
                if self._size > self.limits.size:
                    raise _too_large(self.limits)
                copy.write(chunk)
        if member.executable:
            target.chmod(0o700)


def _leads_out(step: str) -> bool:
    """An empty step is the start of an absolute path."""
    return step in ("", "..") or (os.name == "nt" and ("\\" in step or ":" in step))
