"""A study runs as one job for each model and repeat. These are the jobs' splits and tables."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from priortab.data.splits import Split, load_splits


def splits_of(path: str, settings: Mapping[str, Any]) -> list[Split]:
    """A job's share of a repeat's saved splits, up to the study's limit."""
    splits, limit = load_splits(path), settings["splits"]
    splits = [splits[fold] for fold in settings["folds"]] or splits
    return [split for split in splits if limit is None or split.number < limit]


def save_part(tables: Mapping[str, pd.DataFrame], folder: str | Path) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        table.to_parquet(Path(folder, f"{name}.parquet"), index=False)


def gather(folders: Iterable[str | Path], name: str) -> pd.DataFrame:
    """One table of every part."""
    tables = [pd.read_parquet(Path(folder, f"{name}.parquet")) for folder in folders]
    return pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)
