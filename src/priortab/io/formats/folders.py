"""Which of a folder's files hold counts, and which sample each is of."""

import re
from pathlib import Path

from priortab.errors import InputError, listing
from priortab.io.formats.panels import RCC
from priortab.io.matching import sample_of_file
from priortab.paths import READS

UUID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
MERGED = r".*merged\.gene_counts\.tsv"
# The names that tools give their files. A folder's first kind is read, so genes come before transcripts.
KINDS = [
    r"(.*[._-])?quant\.genes\.sf",
    r".*genes\.results",
    r".*\.sf",
    r"(.*[._-])?abundance\.tsv",
    r".*isoforms\.results",
    r".*star_gene_counts\.tsv",
    r".*ReadsPerGene.*\.tab",
    rf"{UUID}.*htseq[._]counts(\.txt)?",
    rf"{UUID}.*FPKM\.txt",
    RCC,
]
# What tools and archives leave beside the counts.
ASIDE = r"(?i)(manifest|readme|annotations|gdc_(sample_sheet|manifest)).*|.*[._](summary|log|json|parcel|md5)"
TOOL = (
    r"([._-]|^)(quant(\.genes)?\.sf|abundance\.tsv|(rsem\.)?(genes|isoforms)\.results)(\.gz)?$"
    r"|\.(sf|RCC|rcc)(\.gz)?$"
)


def named_like(files: list[Path], pattern: str) -> list[Path]:
    return [file for file in files if re.fullmatch(rf"(?:{pattern})(\.gz)?", file.name)]


def merged_table(files: list[Path], folder: Path, layer: str | None) -> Path | None:
    """nf-core/rnaseq's table of all samples."""
    tables = named_like(files, MERGED.replace("counts", layer.lower()) if layer else MERGED)
    if len(tables) > 1:
        names = listing(table.relative_to(folder) for table in tables)
        raise InputError(f"{folder.name} holds several merged tables ({names}); give the path of one")
    return tables[0] if tables else None


def count_files(files: list[Path], folder: Path) -> list[Path]:
    """The files of the best kind or, if no name tells, all that lie highest in the folder."""
    for kind in KINDS:
        if found := named_like(files, kind):
            return found
    files = [file for file in files if not (re.fullmatch(ASIDE, file.name) or READS.search(file.name))]
    if not files:
        raise InputError(f"{folder.name} is an empty folder; put one count file for each sample in it")
    depth = min(len(file.parts) for file in files)
    return [file for file in files if len(file.parts) == depth]


def sample_names(files: list[Path]) -> list[str]:
    """From each file's name or, where those are alike, from the nearest folder that tells the files apart."""
    paths = [file.absolute() for file in files]
    stems = [re.sub(TOOL, "", path.name) for path in paths]
    names = [
        stem and sample_of_file(f"{path.parent.name}/{stem}") for stem, path in zip(stems, paths, strict=True)
    ]
    folders = [
        [re.sub(r"[._-](quant|salmon|kallisto|rsem)$", "", name) for name in level]
        for level in zip(*(reversed(path.parent.parts) for path in paths), strict=False)
    ]
    fitting = (each for each in (names, *folders) if all(each) and len(set(each)) == len(paths))
    return next(fitting, [name or path.parent.name for name, path in zip(names, paths, strict=True)])
