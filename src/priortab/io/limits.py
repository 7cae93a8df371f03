"""The largest inputs that are read. Larger ones are refused before they fill the memory."""

from pathlib import Path

from priortab.errors import InputError

DENSE_VALUES = 500_000_000
SPARSE_VALUES = 2_000_000_000
FEATURES = 1_000_000
COLUMNS = FEATURES + 100  # with room for those that name the rows
TABLE_CELLS = 100_000_000
MEGABYTES = {".xlsx": 250, ".xlsm": 250, ".xls": 250, ".xlsb": 250, ".ods": 250}
MEGABYTES |= {".gz": 1500, ".bz2": 1500, ".xz": 1500, ".rds": 1500, ".parquet": 2000, ".pq": 2000}
TEXT_MEGABYTES = 4000
UNPACKED_MEGABYTES = 10_000
UNPACKED_WORKBOOK_MEGABYTES = 2500
LINE_CHARACTERS = 100_000_000
# These state their shape, which is checked instead.
SELF_DESCRIBING = (".h5ad", ".h5")
REMEDY = "keep fewer features or samples, or store a sparse matrix as .h5ad"


def check_file_size(path: Path) -> None:
    megabytes, most = path.stat().st_size / 1e6, MEGABYTES.get(path.suffix.lower(), TEXT_MEGABYTES)
    if megabytes > most and path.suffix.lower() not in SELF_DESCRIBING:
        raise InputError(
            f"{path.name} has {megabytes:,.0f} MB, past the limit of {most:,} MB for its kind; {REMEDY}"
        )


def check_count(count: int, most: int, what: str, origin: str, remedy: str = REMEDY) -> None:
    if count > most:
        raise InputError(f"{origin} has {count:,} {what} or more, past the limit of {most:,}; {remedy}")
