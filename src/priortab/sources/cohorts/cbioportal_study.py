"""The files of a cBioPortal study, which its meta files name."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO

from priortab.errors import InputError, suggestion
from priortab.io.layout import Grid, find_table
from priortab.io.text import TextCells, chunks, decoding
from priortab.sources.archives import members, open_member, read_members

# Meta files, case lists and gene panels, which are lines of `key: value`.
RECORD = re.compile(r"(.*/)?((?!\._)[^/]*(meta|gene_panel(?!_matrix))[^/]*|case_lists/[^/.][^/]*)\.txt")
ANCHOR = re.compile(r"meta_study\.txt|(data|meta)_clinical_samples?\.txt")
MAX_RECORD_BYTES = 5_000_000


class StudyFiles:
    """A study's files, by their path below its folder. `records` holds the fields of the descriptive ones."""

    def __init__(self, path: str, origin: str) -> None:
        self.path, self.origin = path, origin
        names = members(path)
        folders = {
            name.removesuffix(file) for name in names if ANCHOR.fullmatch(file := PurePosixPath(name).name)
        }
        if len(folders) != 1:
            raise InputError(
                f"{origin} holds {len(folders)} folders with a meta_study.txt or a data_clinical_sample.txt; "
                "give the archive or folder of one study"
            )
        (folder,) = folders
        self.members = {name.removeprefix(folder): name for name in names if name.startswith(folder)}
        wanted = {full: name for name, full in self.members.items() if RECORD.fullmatch(full)}
        self.records: dict[str, dict[str, str]] = {}
        for full, data in read_members(path, wanted, MAX_RECORD_BYTES):
            # Free text may be in any encoding, and only file names and IDs are used.
            fields = re.findall(rb"(?m)^(?:\xef\xbb\xbf)?(\w+):(.*)", data)
            self.records[wanted[full]] = {
                key.decode(): value.decode("latin-1").strip() for key, value in fields
            }

    def described(self, key: str, *values: str) -> dict[str, dict[str, str]]:
        """Return the meta files' fields by their data file, where `key` has one of these values."""
        return {
            str(PurePosixPath(name).parent / fields["data_filename"]): fields
            for name, fields in self.records.items()
            if "data_filename" in fields and key in fields and (not values or fields[key] in values)
        }

    def data_file(self, member: str) -> str:
        """Return the file of that name, or the one that has it as its `stable_id`."""
        return member if member in self.members else next(iter(self.described("stable_id", member)), member)

    @contextmanager
    def table(self, name: str, pad: bool = True) -> Iterator[Grid]:
        """Open a table below its `#` lines. It is split at tabs, whatever quotation marks it holds."""
        if name not in self.members:
            raise InputError(f'{self.origin} has no member "{name}"; {suggestion(name, self.members)}')
        with open_member(self.path, self.members[name]) as stream, decoding(f"{name} in {self.origin}"):
            lines: IO[str] = io.TextIOWrapper(stream, encoding="utf-8-sig")
            cells = TextCells(chunks(lines, name), name, "\t", quoted=False)
            header_row = next((line for line, row in cells.head() if not row[0].startswith("#")), 1)
            yield find_table(cells, header_row, pad)
