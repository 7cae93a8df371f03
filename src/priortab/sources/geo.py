"""Fetching a series from GEO: its matrix, and its platform's table or NCBI's counts."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from priortab.config.datasets import TableConfig, as_sheets
from priortab.data.genes import GeneTable
from priortab.data.summaries import possible_targets
from priortab.errors import InputError, listing
from priortab.io.columns import optional_column
from priortab.io.formats import geo
from priortab.io.formats.gene_maps import gene_columns, match_features, read_gene_map
from priortab.progress import log
from priortab.runtime.files import write_text
from priortab.sources.catalogue import DOWNLOADS, Source, catalogue
from priortab.sources.download import DownloadError, fetch, fetch_page

ACCESSION = re.compile(r"(GSE\d+)(?:-(GPL\d+))?", re.IGNORECASE)
FILES, PAGES = "https://ftp.ncbi.nlm.nih.gov/geo", "https://www.ncbi.nlm.nih.gov/geo"
MIRROR = "PRIORTAB_GEO_URL"  # an environment variable that replaces both
# NCBI lets programs ask in these forms. With the parameters in another order, it answers with a CAPTCHA.
PLATFORM_QUERY = "query/acc.cgi?targ=self&acc={platform}&form=text&view=data"
COUNTS_QUERY = "download/?acc={series}&format=file&file={name}&type=rnaseq_counts"
ASSEMBLIES = {"Homo sapiens": "GRCh38.p13", "Mus musculus": "GRCm39"}


class Absent(InputError):
    """GEO does not offer a file, and trying again will not help."""


@dataclass(frozen=True, eq=False)
class SeriesMatrix:
    """A series' samples on one platform."""

    path: Path
    samples: pd.DataFrame
    has_values: bool
    supplements: list[str]

    @classmethod
    def read(cls, path: Path) -> "SeriesMatrix":
        with geo.open_soft(path) as (lines, grid):
            has_values, urls = bool(grid.head()), geo.field(lines, "Series_supplementary_file")
        return cls(path, geo.read_geo_samples(path, TableConfig(path=str(path))), has_values, urls)

    def most_common(self, column: str) -> str:
        values = optional_column(self.samples, column)
        return "" if values is None else next(iter(values.mode()), "")

    @property
    def usable(self) -> pd.DataFrame:
        """The samples that have values or may have counts, unlike those of ChIP-seq."""
        strategy = optional_column(self.samples, "library_strategy")
        if self.has_values or strategy is None:
            return self.samples
        return self.samples[strategy.fillna("RNA-Seq").str.casefold() == "rna-seq"]


@dataclass(frozen=True, eq=False)
class Series:
    """A fetched series. `files` holds a config's `matrix` and, if that does not describe them, its `samples`."""

    files: dict[str, Any]
    samples: pd.DataFrame
    lines: list[str] = field(default_factory=list)  # for the user
    transcripts: tuple[Path, pd.Series] | None = (
        None  # of a platform with no genes: its file, and each probe's
    )

    def with_own(self, user_files: dict[str, Any]) -> dict[str, Any]:
        """Add the user's keys of the matrix, further sheets and other tables to the series' files."""
        matrix = self.files["matrix"] | user_files.get("matrix", {})
        if self.transcripts and matrix.get("gene_map"):
            matrix["gene_map"] = _through_transcripts(*self.transcripts, matrix["gene_map"])
        encoding = {"encoding": matrix["encoding"]} if "encoding" in matrix else {}
        sheets = [sheet | encoding for sheet in as_sheets(self.files.get("samples"))]
        sheets += as_sheets(user_files.get("samples"))
        files = user_files | {"matrix": matrix}
        return files | ({"samples": sheets if len(sheets) > 1 else sheets[0]} if sheets else {})


def fetch_series(accession: str, target: str | None = None) -> Series:
    """Fetch a series. Files that are already in its folder are not fetched again.

    Of several platforms it takes the one that is named, or else the one with most samples that have values and
    the `target`.
    """
    if not (named := ACCESSION.fullmatch(accession.strip().upper())):
        raise InputError(f'"{accession}" is not a GEO series; write it as GSE14520, or as GSE14520-GPL571')
    series, platform = named.groups()
    folder, address = Path(DOWNLOADS, series), f"{_address('series', series)}/matrix"
    names = _matrix_names(series, address, folder)
    wanted = [name for name in names if not platform or len(names) == 1 or f"-{platform}_" in name]
    matrices = [SeriesMatrix.read(_fetched(f"{address}/{name}", folder / name)) for name in wanted]
    if platform and not any(matrix.most_common("platform_id") == platform for matrix in matrices):
        raise InputError(f"{series} has no samples on {platform}; its files are {listing(names)}")

    causes: dict[SeriesMatrix, str] = {}
    for taken in _cohorts(matrices, target):
        try:
            fetched = _with_platform(taken[0]) if taken[0].has_values else _with_counts(series, taken)
        except Absent as error:
            causes |= dict.fromkeys(taken, str(error))
            continue
        for matrix in matrices:
            name = f"{series}-{matrix.most_common('platform_id')}"
            fate = f"left out; to take these instead, give {name}"
            if matrix in causes or matrix.usable.empty:
                fate = f"left out, as they have no values, and {causes.get(matrix, 'are not of RNA')}"
            fetched.lines.append(
                f"{name}: {len(matrix.samples):,} samples, {'taken' if matrix in taken else fate}"
            )
        return fetched
    largest, cause = next(iter(causes.items()))
    columns = "".join(f"\n  {line}" for line in possible_targets(largest.samples))
    raise InputError(
        f"{series} has no values in its series matrix, and {cause}.\nColumns that could be predicted:{columns}\n"
        f"Download the authors' table ({listing(largest.supplements) or 'the series lists none'}), and give it as "
        f"--matrix, with --samples {largest.path}"
    )


def _cohorts(matrices: list[SeriesMatrix], target: str | None) -> list[list[SeriesMatrix]]:
    """Group the matrices that can be used together, the largest first. NCBI counts all sequencers' reads alike."""
    groups: dict[object, list[SeriesMatrix]] = {}
    for matrix in matrices:
        stands_alone = matrix.has_values or matrix.usable.empty
        groups.setdefault(matrix if stands_alone else matrix.most_common("organism_ch1"), []).append(matrix)

    def size(group: list[SeriesMatrix]) -> tuple[int, int]:
        labels = [optional_column(matrix.usable, target) for matrix in group]
        labelled = sum(column.count() for column in labels if column is not None)
        return labelled, sum(len(matrix.usable) for matrix in group)

    return sorted(groups.values(), key=size, reverse=True)


def _matrix_names(series: str, address: str, folder: Path) -> list[str]:
    """Return the name of each platform's file. The list is kept, so that a second call needs no network."""
    if not (kept := folder / "matrices.txt").is_file():
        try:
            page = fetch_page(Source(series, url=f"{address}/"))
        except DownloadError as error:
            remedy = (
                "try again" if error.is_temporary else "check the accession, and that the series is public"
            )
            raise InputError(
                f"{series}: {error.cause}; {remedy}, or download its series matrix yourself and give it as --matrix"
            ) from None
        if not (names := re.findall(rb"%b(?:-GPL\d+)?_series_matrix\.txt\.gz" % series.encode(), page)):
            raise InputError(f"{series}: {address}/ lists no series matrix; check the accession")
        write_text(kept, "".join(f"{name.decode()}\n" for name in sorted(set(names))))
    return kept.read_text(encoding="ascii").split()


def _with_platform(matrix: SeriesMatrix) -> Series:
    """Fetch the table that gives the genes of a matrix's probes."""
    keys: dict[str, Any] = {"path": str(matrix.path)}
    if not re.fullmatch(r"GPL\d+", platform := matrix.most_common("platform_id")):
        return Series({"matrix": keys}, matrix.samples)
    cause, transcripts = f"{platform} names no genes", None
    try:
        path = _platform_table(platform, matrix.path.parent)
    except Absent as error:
        cause = f"{platform} cannot be fetched ({error})"
    else:
        table = read_gene_map(TableConfig(path=str(path)))
        table = table.set_index(table.columns[0])
        if gene_columns(table, GeneTable.read(catalogue()["example_hgnc"].file)):
            return Series({"matrix": keys | {"gene_map": {"path": str(path)}}}, matrix.samples)
        counts = {name: table[name].str.match(r"[NX][MR]_\d|ENS[A-Z]*T\d").sum() for name in table}
        if any(counts.values()):
            transcripts = path, table[max(counts, key=counts.__getitem__)]
    remedy = "a table of probes and their genes"
    if transcripts:
        remedy = f"a GTF file or a tx2gene table for the transcripts in its column {transcripts[1].name}"
    line = f"{cause}, so the features keep the series' own IDs. For genes, give as --gene-map {remedy}."
    return Series({"matrix": keys | {"gene_map": None}}, matrix.samples, [line], transcripts)


def _platform_table(platform: str, folder: Path) -> Path:
    """Fetch GEO's own annotation, which is the more recent, or else the submitter's table."""
    annotation, table = folder / f"{platform}.annot.gz", folder / f"{platform}.txt"
    if table.is_file():
        return table
    try:
        return _fetched(f"{_address('platforms', platform)}/annot/{annotation.name}", annotation)
    except Absent:
        return _fetched(f"{_base(PAGES)}/{PLATFORM_QUERY.format(platform=platform)}", table)


def _through_transcripts(platform: Path, transcripts: pd.Series, gene_map: Any) -> Any:
    """Join a `gene_map` of transcripts to the platform's probes. One that lists no transcript is left as it is."""
    table = read_gene_map(TableConfig.model_validate(gene_map))
    key, keys, matched = match_features(table, transcripts[transcripts != ""])
    if matched.isna().all():
        return gene_map
    genes = table[gene_columns(table.drop(columns=key))].set_axis(keys)
    joined = (
        matched.reindex(transcripts.index).astype(object).to_frame("transcript").join(genes, on="transcript")
    )
    write_text(path := platform.with_name(f"{platform.stem}.genes.tsv"), joined.to_csv(sep="\t"))
    return {"path": str(path)}


def _with_counts(series: str, matrices: list[SeriesMatrix]) -> Series:
    """Fetch NCBI's counts of a sequenced series."""
    first = matrices[0]
    if first.usable.empty or not (assembly := ASSEMBLIES.get(first.most_common("organism_ch1"))):
        raise Absent("NCBI counts only the RNA reads of human and mouse")
    name = f"{series}_raw_counts_{assembly}_NCBI.tsv.gz"
    url = f"{_base(PAGES)}/{COUNTS_QUERY.format(series=series, name=name)}"
    try:
        counts = _fetched(url, first.path.with_name(name))
    except Absent as error:
        raise Absent(f"NCBI has not counted its reads, or does not serve them ({error})") from None
    files = {
        "matrix": {"path": str(counts), "scale": "counts"},
        "samples": [{"path": str(matrix.path)} for matrix in matrices],
    }
    return Series(files, pd.concat(matrix.usable for matrix in matrices))


def _fetched(url: str, target: Path) -> Path:
    if not target.is_file():
        log.info("Fetching %s", target.name)
        try:
            fetch(Source(target.name, url=url), target)
        except DownloadError as error:
            if error.is_temporary:
                raise InputError(f"{error.cause}. Try again, or save that file as {target}") from None
            raise Absent(f"{error.cause}; if a browser opens it, save it as {target}") from None
    return target


def _base(default: str) -> str:
    return os.environ.get(MIRROR, default).rstrip("/")


def _address(kind: str, accession: str) -> str:
    """Return the folder of an accession: GSE14520 lies under GSE14nnn, and GPL96 under GPLnnn."""
    return f"{_base(FILES)}/{kind}/{accession[:3]}{accession[3:-3]}nnn/{accession}"
