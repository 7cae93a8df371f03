"""A bundle's folder: written whole or not at all, and checked against its checksums when it is opened."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from pyarrow import parquet

from priortab.errors import InputError, listing
from priortab.paths import OUTDATED
from priortab.runtime.files import atomic_write, sha256

MANIFEST, CHECKSUMS = "bundle.json", "checksums.json"
FORMAT_1_ENTRIES = {MANIFEST, "features.parquet", "members", "training"}


@contextmanager
def writing(folder: str | Path) -> Iterator[Path]:
    """Yield an empty folder to fill. It then gets its checksums, and takes the place of `folder`."""
    try:
        _check_replaceable(Path(folder))
        with atomic_write(Path(folder).resolve()) as new:
            new.mkdir()
            yield new
            checksums = {name: sha256(new / name) for name in _files(new)}
            (new / CHECKSUMS).write_text(json.dumps(checksums, indent=2), encoding="utf-8")
    except OSError as error:
        raise InputError(f"{folder} cannot be written ({error.strerror}); choose another place") from error


def verify(folder: Path) -> None:
    """Refuse a folder whose files are not exactly those that were saved."""
    if not (folder / CHECKSUMS).is_file():
        raise damaged(folder, f"missing: {CHECKSUMS}")
    saved, found = _checksums(folder), _files(folder)
    faults = {
        "missing": [name for name in saved if name not in found],
        "changed": [name for name in found if name in saved and sha256(folder / name) != saved[name]],
    }
    if any(faults.values()):
        raise damaged(folder, "; ".join(f"{how}: {listing(names)}" for how, names in faults.items() if names))
    if foreign := [name for name in found if name not in saved]:
        raise InputError(
            f"{folder} holds files that were not saved with the model ({listing(foreign)}); move them out, "
            "or copy the model again into an empty folder"
        )


def read_table(path: Path) -> pd.DataFrame:
    """Read a Parquet file without `pd.read_parquet`, which first imports pyarrow's engine for datasets."""
    with parquet.ParquetFile(path) as file:
        return file.read(use_threads=False).to_pandas(use_threads=False, deduplicate_objects=False)


def damaged(folder: str | Path, cause: object) -> InputError:
    return InputError(
        f"{folder} is incomplete or damaged ({cause}); copy the whole folder again, or run its experiment again"
    )


def _checksums(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / CHECKSUMS).read_bytes()))
    except (ValueError, TypeError):
        raise damaged(folder, f"changed: {CHECKSUMS}") from None


def _files(folder: Path) -> list[str]:
    """List the files that checksums cover. File managers and Snakemake leave dot-files anywhere."""
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    shown = {path.as_posix() for path in paths if not any(part.startswith(".") for part in path.parts)}
    return sorted(shown - {CHECKSUMS, OUTDATED})


def _check_replaceable(folder: Path) -> None:
    if not folder.exists():
        return
    if not folder.is_dir() or folder.samefile(Path.cwd()):
        raise InputError(f"{folder} is a file or the working folder; save the model in a folder of its own")
    foreign = _files(folder)
    if (folder / MANIFEST).is_file() and (folder / CHECKSUMS).is_file():
        foreign = sorted(set(foreign) - set(_checksums(folder)))
    elif all((folder / name).exists() for name in FORMAT_1_ENTRIES):
        foreign = [name for name in foreign if name.split("/")[0] not in FORMAT_1_ENTRIES]
    if foreign:
        raise InputError(
            f"{folder} holds files that are no part of a saved model ({listing(foreign)}), and saving would "
            "remove them; choose a new or empty folder"
        )
