"""The files that an archive or a tool leaves beside a matrix, and that name its samples or its genes."""

import re
from pathlib import Path
from typing import Any

from priortab.config.datasets import as_sheets
from priortab.errors import InputError
from priortab.io.formats.count_files import UUID, named_like
from priortab.io.formats.gdc import is_sample_sheet
from priortab.io.formats.geo import field, is_geo, open_soft
from priortab.io.layout import find_table
from priortab.io.tables import read_cells
from priortab.paths import files_in, locate

TX2GENE = r"(?i:.*(tx2gene|t2g|transcripts?_to_genes?)[\w.]*\.(tsv|txt|csv))"
TRANSCRIPTS, GENES = r".*\.sf|.*abundance\.tsv", r".*(genes\.sf|genes\.results|merged\.gene_counts\.tsv)"


def add_companions(entry: dict[str, Any]) -> list[str]:
    """Write them into a dataset's entry, so that a change to one reruns it. Returns lines for the user."""
    lines = []
    for keys in entry["matrices"].values():
        path = Path(locate(keys["path"]))
        if not path.exists():  # it is in memory
            continue
        if "gene_map" not in keys and (found := _gene_map(path, keys.get("encoding"))):
            keys["gene_map"] = {"path": str(found)}
            lines.append(f"{found} gives the genes of {path.name} (`gene_map`)")
        sheets = as_sheets(entry.get("samples"))
        if _is_gdc_folder(path) and not any(_is_gdc_sheet(Path(locate(sheet["path"]))) for sheet in sheets):
            beside = (file for file in _near(path) if file.suffix in (".tsv", ".txt") and _is_gdc_sheet(file))
            if found := next((file for file in beside if _lists_files_of(file, path)), None):
                entry["samples"] = [{"path": str(found)}, *sheets] if sheets else {"path": str(found)}
                lines.append(f"{found} names the samples of {path.name} (`samples`)")
    return lines


def _gene_map(path: Path, encoding: str | None) -> Path | None:
    if path.is_dir():
        files = files_in(path)
        needs_one = named_like(files, TRANSCRIPTS) and not named_like(files, GENES)
        found = named_like(_near(path), TX2GENE) if needs_one else []
        return found[0] if len(found) == 1 else None
    if not is_geo(path, encoding):
        return None
    with open_soft(path, encoding) as (lines, _):
        platforms = field(lines, "Sample_platform_id") or field(lines, "dataset_platform")
    pattern = rf"{re.escape(platforms[0])}(-\d+|_family)?\.(annot|soft|txt)" if platforms else ""
    return next(iter(named_like(sorted(path.parent.iterdir()), pattern)), None)


def _near(folder: Path) -> list[Path]:
    return [file for place in (folder, folder.parent) for file in sorted(place.iterdir()) if file.is_file()]


def _is_gdc_folder(path: Path) -> bool:
    return path.is_dir() and any(re.match(UUID, file.name) for file in path.iterdir())


def _is_gdc_sheet(path: Path) -> bool:
    try:
        return is_sample_sheet(find_table(read_cells(path)).names)
    except InputError:
        return False


def _lists_files_of(sheet: Path, folder: Path) -> bool:
    text = sheet.read_bytes()
    return any(file.name.encode() in text for file in folder.iterdir() if re.match(UUID, file.name))
