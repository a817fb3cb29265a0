import io
import stat
import struct
import tarfile
import unicodedata
import zipfile
import zlib

import pytest

from conformance.source.archives import ArchiveError, Limits, Unpacker, open_archive
from tests.grade.classroom import encrypted, tarred, zipped

FILES = {"a/b.py": "x = 1\n" * 50, "c.txt": "text"}


@pytest.fixture
def unpack(tmp_path):
    def run(data, name="x.zip", **limits):
        (tmp_path / name).write_bytes(data)
        out, unpacker = tmp_path / "in" / "out", Unpacker(Limits(**limits))
        try:
            with open_archive(tmp_path / name, unpacker.limits) as members:
                unpacker.write(members, out)
        finally:
            written = [path for path in tmp_path.rglob("*") if path.is_file() and path.name != name]
            assert all(path.is_relative_to(out) for path in written)
        return {path.relative_to(out).as_posix(): path.read_text() for path in written}, unpacker.links

    return run


@pytest.mark.parametrize("mode", ["w", "w:gz", "w:bz2", "w:xz"])
def test_tar_of_any_compression(unpack, mode):
    assert unpack(tarred(FILES, mode), "x.tar") == (FILES, [])


def test_format_is_told_from_the_content(unpack):
    assert unpack(tarred(FILES), "x.zip")[0] == FILES


@pytest.mark.parametrize(
    "name",
    [
        "Éloïse/à.py",
        "Éloïse/à.py".encode(),
        "Éloïse/à.py".encode("cp437"),
        "Éloïse\\à.py".encode("cp850"),
        unicodedata.normalize("NFD", "Éloïse/à.py").encode(),
    ],
)
def test_names(unpack, name):
    assert list(unpack(zipped({name: ""}))[0]) == ["Éloïse/à.py"]


def test_unicode_path_field(unpack):
    info, field = zipfile.ZipInfo("_ukasz.py"), struct.pack("<BL", 1, zlib.crc32(b"_ukasz.py"))
    field += "Łukasz.py".encode()
    info.extra = struct.pack("<HH", 0x7075, len(field)) + field
    assert list(unpack(zipped({info: ""}))[0]) == ["Łukasz.py"]


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize("name", ["../x.py", "a/../../x.py", "{}/x.py"])
def test_no_path_leads_out(unpack, tmp_path, pack, name):
    with pytest.raises(ArchiveError, match="leads out"):
        unpack(pack({name.format(tmp_path): ""}))


def test_zip_links_are_left_out(unpack):
    link = zipfile.ZipInfo("up")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    assert unpack(zipped({link: "..", "up/x.py": ""})) == ({"up/x.py": ""}, ["up"])


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE])
def test_tar_links_are_left_out(unpack, kind):
    buffer, link = io.BytesIO(), tarfile.TarInfo("up")
    link.type, link.linkname = kind, ".."
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.addfile(link)
    assert unpack(buffer.getvalue(), "x.tar") == ({}, ["up"])


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_limits(unpack, pack):
    with pytest.raises(ArchiveError, match="more than 1 files"):
        unpack(pack(FILES), files=1)
    with pytest.raises(ArchiveError, match="more than 100 bytes"):
        unpack(pack(FILES), size=100)
    with pytest.raises(ArchiveError, match="200 times its size"):
        unpack(pack({"zeros": bytes(21_000_000)}))
    with pytest.raises(ArchiveError, match="100 deep"):
        unpack(pack({"a/" * 200 + "x": ""}))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty file"),
        (b"Rar!\x1a\x07\x00", "RAR archives are not read"),
        (b"7z\xbc\xaf\x27\x1c", "7z archives are not read"),
        (b"<html>", "damaged"),
        (encrypted(FILES), "password"),
        (zipped({"a": "", "a/b": ""}), "at a/b"),
    ],
    ids=["empty", "rar", "7z", "html", "encrypted", "clash"],
)
def test_causes(unpack, data, cause):
    with pytest.raises(ArchiveError, match=cause):
        unpack(data)


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_any_cut_is_refused(unpack, pack):
    data = pack(FILES)
    for size in range(0, len(data), 7):
        with pytest.raises(ArchiveError):
            unpack(data[:size])


@pytest.mark.parametrize(
    "data", [zipped(FILES), tarred(FILES), tarred(FILES, "w:xz")], ids=["zip", "gz", "xz"]
)
def test_any_damaged_byte_is_harmless_or_explained(tmp_path, data):
    refused = 0
    for place in range(len(data)):
        path = tmp_path / "x.zip"
        path.write_bytes(data[:place] + bytes([data[place] ^ 0xFF]) + data[place + 1 :])
        try:
            with open_archive(path, Limits()) as members:
                Unpacker(Limits()).write(members, tmp_path / str(place))
        except ArchiveError:
            refused += 1
    assert refused > len(data) / 3
