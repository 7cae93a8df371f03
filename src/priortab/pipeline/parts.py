"""An ablation runs as one job for each model and repeat. These are the files of a job's tables."""

from pathlib import Path

import pandas as pd


def save_part(tables: list[pd.DataFrame], folder: str | Path) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    for number, table in enumerate(tables):
        table.to_parquet(Path(folder, f"{number}.parquet"), index=False)


def load_part(folder: str | Path) -> list[pd.DataFrame]:
    return [pd.read_parquet(file) for file in sorted(Path(folder).glob("*.parquet"))]
