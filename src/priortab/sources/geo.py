"""Fetching a series from GEO: its matrix, and its platform's table or NCBI's counts."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from priortab.config.datasets import TableConfig, as_sheets
from priortab.data.summaries import possible_targets
from priortab.errors import InputError, listing
from priortab.io.columns import optional_column
from priortab.io.formats.gene_maps import gene_columns, read_gene_map
from priortab.io.formats.geo import field, open_soft, read_geo_samples
from priortab.progress import log
from priortab.sources.catalogue import DOWNLOADS, Source
from priortab.sources.download import fetch
from priortab.sources.request import PartialFile, Refused, receive

ACCESSION = re.compile(r"(GSE\d+)(?:-(GPL\d+))?", re.IGNORECASE)
FILES, PAGES = "https://ftp.ncbi.nlm.nih.gov/geo", "https://www.ncbi.nlm.nih.gov/geo"
MIRROR = "PRIORTAB_GEO_URL"  # an environment variable that replaces both
ASSEMBLIES = {"Homo sapiens": "GRCh38.p13", "Mus musculus": "GRCm39"}


@dataclass(frozen=True, eq=False)
class Part:
    """A series' samples on one platform."""

    path: Path
    samples: pd.DataFrame
    has_values: bool
    supplements: list[str]

    @classmethod
    def read(cls, path: Path) -> "Part":
        with open_soft(path) as (lines, grid):
            has_values, urls = bool(grid.head()), field(lines, "Series_supplementary_file")
        return cls(path, read_geo_samples(path, TableConfig(path=str(path))), has_values, urls)

    def usual(self, column: str) -> str:
        values = optional_column(self.samples, column)
        return "" if values is None else next(iter(values.mode()), "")


@dataclass(frozen=True, eq=False)
class Series:
    files: dict[str, Any]  # the `matrix` and, if that does not describe them, the `samples` of a config
    samples: pd.DataFrame
    lines: list[str]  # for the user

    def with_own(self, own: dict[str, Any]) -> dict[str, Any]:
        """Its files, with the user's `own` keys of the matrix, further sheets and other tables."""
        files = own | {"matrix": self.files["matrix"] | own.get("matrix", {})}
        sheets = [*as_sheets(self.files.get("samples")), *as_sheets(own.get("samples"))]
        return files | ({"samples": sheets if len(sheets) > 1 else sheets[0]} if sheets else {})


def fetch_series(accession: str, target: str | None = None) -> Series:
    """Of several platforms, the one that is named, or else the one with most samples that have the `target`.

    Files that are already in the series' folder are not fetched again.
    """
    if not (named := ACCESSION.fullmatch(accession.strip().upper())):
        raise InputError(f'"{accession}" is not a GEO series; write it as GSE14520, or as GSE14520-GPL571')
    series, platform = named.groups()
    folder, address = Path(DOWNLOADS, series), f"{_address(FILES, 'series', series)}/matrix"
    names = _matrix_names(series, address, folder)
    wanted = [name for name in names if not platform or len(names) == 1 or f"-{platform}_" in name]
    parts = [Part.read(_fetched(f"{address}/{name}", folder / name)) for name in wanted]
    if platform and not any(part.usual("platform_id") == platform for part in parts):
        raise InputError(f"{series} has no samples on {platform}; its files are {listing(names)}")

    def labelled(part: Part) -> tuple[int, int]:
        labels = optional_column(part.samples, target)
        return 0 if labels is None else labels.count(), len(part.samples)

    best = max(parts, key=labelled)
    organism = best.usual("organism_ch1")
    files: dict[str, Any]
    if best.has_values:
        used, files = [best], {"matrix": {"path": str(best.path), **_platform(best, folder)}}
    else:  # NCBI counts the reads of all sequencers alike
        used = [part for part in parts if not part.has_values and part.usual("organism_ch1") == organism]
        files = {
            "matrix": _counts(series, best, folder),
            "samples": [{"path": str(each.path)} for each in used],
        }
    lines = []
    for part in parts:
        name = f"{series}-{part.usual('platform_id')}"
        fate = "taken" if part in used else f"left out; to take these instead, give {name}"
        lines.append(f"{name}: {len(part.samples):,} samples, {fate}")
    return Series(files, pd.concat(part.samples for part in used), lines)


def _matrix_names(series: str, address: str, folder: Path) -> list[str]:
    """One file for each platform. The list is kept, so that a second call needs no network."""
    if not (kept := folder / "matrices.txt").is_file():
        with TemporaryDirectory() as scratch:
            page = PartialFile(Path(scratch, "page"))
            try:
                receive(Source(series, url=f"{address}/"), page, decode=True)
            except Refused as refusal:
                raise InputError(
                    f"{series}: {address}/ {refusal}; check the accession, and that the series is public, or "
                    "download its series matrix yourself and give it as --matrix"
                ) from None
            names = re.findall(
                rb"%b(?:-GPL\d+)?_series_matrix\.txt\.gz" % series.encode(), page.path.read_bytes()
            )
        if not names:
            raise InputError(f"{series}: {address}/ lists no series matrix; check the accession")
        folder.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(b"".join(name + b"\n" for name in sorted(set(names))))
    return kept.read_text(encoding="ascii").split()


def _platform(part: Part, folder: Path) -> dict[str, Any]:
    """GEO's own annotation is the more recent, but only some platforms have one."""
    if not re.fullmatch(r"GPL\d+", platform := part.usual("platform_id")):
        return {}
    annotation, table = folder / f"{platform}.annot.gz", folder / f"{platform}.txt"
    query = f"{_base(PAGES)}/query/acc.cgi?acc={platform}&targ=self&form=text&view=data"
    try:
        url = f"{_address(FILES, 'platforms', platform)}/annot/{annotation.name}"
        path = table if table.is_file() else _fetched(url, annotation)
    except InputError:
        path = _fetched(query, table)
    if gene_columns(read_gene_map(TableConfig(path=str(path)))):
        return {"gene_map": {"path": str(path)}}
    log.warning("%s names no genes, so the features keep the series' own IDs", path.name)
    return {"gene_map": None}


def _counts(series: str, part: Part, folder: Path) -> dict[str, Any]:
    cause = "NCBI counts only human and mouse reads"
    if assembly := ASSEMBLIES.get(part.usual("organism_ch1")):
        name = f"{series}_raw_counts_{assembly}_NCBI.tsv.gz"
        url = f"{_base(PAGES)}/download/?type=rnaseq_counts&acc={series}&format=file&file={name}"
        try:
            return {"path": str(_fetched(url, folder / name)), "scale": "counts"}
        except InputError as error:
            cause = f"NCBI has not counted its reads, or cannot be reached ({error})"
    columns = "".join(f"\n  {line}" for line in possible_targets(part.samples))
    raise InputError(
        f"{series} has no values in its series matrix, and {cause}.\nColumns that could be predicted:{columns}\n"
        "Download the authors' table "
        f"({listing(part.supplements) or 'the series lists none'}), and give it as --matrix, with --samples {part.path}"
    )


def _fetched(url: str, target: Path) -> Path:
    if not target.is_file():
        log.info("Fetching %s", target.name)
        try:
            fetch(Source(target.name, url=url), target)
        except InputError as error:  # its remedy is a key of the catalogue's sources
            cause = str(error).partition(" Set `sources.")[0].partition(": ")[2]
            raise InputError(f"{cause} Try again, or save that file as {target}") from None
    return target


def _base(usual: str) -> str:
    return os.environ.get(MIRROR, usual).rstrip("/")


def _address(base: str, kind: str, accession: str) -> str:
    """GSE14520 lies under GSE14nnn, and GPL96 under GPLnnn."""
    return f"{_base(base)}/{kind}/{accession[:3]}{accession[3:-3]}nnn/{accession}"
