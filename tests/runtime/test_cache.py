import os

import pytest

from priortab.runtime import cache


@pytest.fixture
def counted(tmp_path, monkeypatch):
    """Caches a copy of a file, and counts how often it was made."""
    monkeypatch.setenv("PRIORTAB_CACHE", str(tmp_path / "cache"))
    made = []

    def copy(file, settings=1):
        def make(folder):
            made.append(file)
            (folder / "copy").write_text(file.read_text())

        return cache.cached("copies", [file], settings, make) / "copy", len(made)

    return copy


@pytest.mark.parametrize("remembered_bytes", [1, 10**6])
def test_only_new_contents_or_settings_are_made_again(counted, tmp_path, monkeypatch, remembered_bytes):
    monkeypatch.setattr(cache, "REMEMBERED_BYTES", remembered_bytes)
    (file := tmp_path / "a").write_text("one")
    assert [counted(file)[1], counted(file)[1], counted(file, settings=2)[1]] == [1, 1, 2]
    dates = file.stat()
    while file.stat().st_ctime_ns == dates.st_ctime_ns:
        file.write_text("two")
        os.utime(file, ns=(dates.st_atime_ns, dates.st_mtime_ns))
    assert counted(file)[0].read_text() == "two"


def test_an_entry_that_lost_a_file_is_made_again(counted, tmp_path):
    (file := tmp_path / "a").write_text("one")
    counted(file)[0].unlink()
    assert counted(file)[0].read_text() == "one"


def test_a_cache_that_cannot_be_made_stops_nothing(counted, tmp_path, monkeypatch):
    (file := tmp_path / "a").write_text("three")
    monkeypatch.setenv("PRIORTAB_CACHE", str(file / "below a file"))
    assert counted(file)[0].read_text() == "three"


def test_an_entry_with_a_zeroed_block_is_made_again(counted, tmp_path, caplog):
    (file := tmp_path / "a").write_text("x" * 20_000)
    entry, _ = counted(file)
    dates = entry.stat()
    entry.write_bytes(b"x" * 8_000 + bytes(4_000) + b"x" * 8_000)
    os.utime(entry, ns=(dates.st_atime_ns, dates.st_mtime_ns))
    assert counted(file) == (entry, 2)
    assert entry.read_text() == file.read_text()
    assert "is damaged, and is made again" in caplog.text


def test_a_read_only_cache_is_read_and_left_as_it_is(counted, tmp_path, monkeypatch):
    (file := tmp_path / "a").write_text("kept")
    entry, _ = counted(file)
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # permissions do not hold for root
    assert counted(file) == (entry, 1)
    entry.write_text("lost")
    remade, count = counted(file)
    assert (remade.read_text(), count, entry.read_text()) == ("kept", 2, "lost")
    assert counted(file) == (remade, 2)


def test_a_failed_step_leaves_nothing_in_the_cache(counted, tmp_path):
    def make(folder):
        (folder / "half").write_text("half")
        raise OSError("No space left on device")

    with pytest.raises(OSError, match="No space"):
        cache.cached("copies", [], 1, make)
    assert not list((tmp_path / "cache/copies").iterdir())
