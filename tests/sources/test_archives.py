import gzip
import io
import tarfile
import zipfile

import pytest

from priortab.errors import InputError
from priortab.sources.archives import members, open_data, open_member


def pack(path, contents):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in contents.items():
                archive.writestr(name, content)
        return path
    with tarfile.open(path, "w:gz") as archive:
        for name, content in contents.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return path


@pytest.mark.parametrize("name", ["study.zip", "study.tar.gz"])
def test_members_that_would_escape_are_never_written(tmp_path, monkeypatch, name):
    (folder := tmp_path / "downloads").mkdir()
    monkeypatch.chdir(folder)
    contents = {"../outside.txt": b"1", str(tmp_path / "absolute.txt"): b"2", "data/table.tsv": b"a\tb\n"}
    archive = pack(folder / name, contents)
    with open_member(archive, "data/table.tsv") as stream:
        assert stream.read() == b"a\tb\n"
    assert sorted(tmp_path.rglob("*")) == [folder, archive]


def test_a_link_in_an_archive_is_not_followed(tmp_path):
    (tmp_path / "private.txt").write_text("private")
    with tarfile.open(tmp_path / "study.tar", "w") as archive:
        link = tarfile.TarInfo("table.tsv")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "private.txt")
        archive.addfile(link)
    with pytest.raises(InputError, match="has no member"), open_member(tmp_path / "study.tar", "table.tsv"):
        pass


def test_a_folder_gives_nothing_from_outside_itself(tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "private.txt").write_text("private")
    with pytest.raises(InputError, match="has no member"), open_member(tmp_path / "study", "../private.txt"):
        pass


def test_a_pointer_inside_an_archive_is_refused(tmp_path):
    archive = pack(tmp_path / "study.tar.gz", {"./a.txt": b"version https://git-lfs.github.com/spec/v1\n"})
    assert members(archive) == ["a.txt"]
    with pytest.raises(InputError, match="Git LFS pointer"), open_member(archive, "a.txt"):
        pass


def test_a_zip_must_hold_one_fitting_file(tmp_path):
    archive = pack(tmp_path / "sets.zip", {"a.gmt": b"1", "__MACOSX/._a.gmt": b"2", "notes.txt": b"3"})
    with open_data(archive, "*.gmt") as stream:
        assert stream.read() == b"1"
    with pytest.raises(InputError, match="should hold one file"), open_data(archive):
        pass


@pytest.mark.parametrize("damage", [lambda data: data[:-12], lambda data: data[:10] + b"\xff" * 40])
def test_a_damaged_local_file_is_named(tmp_path, damage):
    (file := tmp_path / "a.gz").write_bytes(damage(gzip.compress(b"gene\n" * 100)))
    with pytest.raises(InputError, match=r"a\.gz is damaged or cut off"), open_data(file) as stream:
        stream.read()
