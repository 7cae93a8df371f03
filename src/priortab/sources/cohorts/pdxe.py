"""The Novartis PDX Encyclopedia (Gao et al. 2015): xenografts' expression, and their response to drugs."""

from collections.abc import Mapping

import pandas as pd

from priortab.config.datasets import MatrixFile, PdxeDataset
from priortab.data.assembly import Modality, assemble
from priortab.data.dataset import Dataset
from priortab.data.genes import GeneTable
from priortab.errors import InputError, listing
from priortab.io.account import ProcessingLog
from priortab.io.columns import as_numbers
from priortab.io.layout import find_table
from priortab.io.matrices import cleaned
from priortab.io.orientation import table_matrix
from priortab.io.responses import usable_responses
from priortab.sources.columns import named_columns, sheet_cells

OUTCOMES = {"BestAvgResponse": "best_average_response", "BestResponse": "best_response"}


def read(config: PdxeDataset, sources: Mapping[str, str], genes: GeneTable | None) -> Dataset:
    path, account = sources["pdxe"], ProcessingLog()
    samples = _tumour_types(path)
    typed = samples.index
    if config.tumour_type:
        samples = samples[samples["tumour_type"] == config.tumour_type]

    cells = sheet_cells(path, "PCT curve metrics")
    metrics = named_columns(cells, ["Model", "Treatment", *OUTCOMES])
    account.note("samples", "dropped", sorted(set(metrics["Model"]) - set(typed)), "no tumour type")
    metrics = metrics[metrics["Model"].isin(samples.index)]
    untreated = metrics["Treatment"] == "untreated"
    account.note("responses", "read", len(metrics), cells.origin)
    account.note("responses", "dropped", int(untreated.sum()), "untreated controls")
    # The workbook has a stray quotation mark after "figitumumab".
    long = pd.DataFrame({"sample": metrics["Model"], "treatment": metrics["Treatment"].str.replace('"', "")})
    long = long.assign(
        **{ours: as_numbers(metrics[theirs], cells.origin) for theirs, ours in OUTCOMES.items()}
    )
    responses = usable_responses(long[~untreated], cells.origin, account)

    # The first column is headed "Sample", but holds genes.
    grid = find_table(sheet_cells(path, "RNAseq_fpkm"), pad=False)
    matrix = cleaned(table_matrix(grid, MatrixFile(path=path, samples_in="columns"), genes, ()))
    unlisted = f"not of tumour type {config.tumour_type}" if config.tumour_type else "no tumour type"
    return assemble(
        {"expression": Modality(matrix, "linear")}, samples, responses, config, genes, account, unlisted
    )


def _tumour_types(path: str) -> pd.DataFrame:
    cells = sheet_cells(path, "PCT raw data")
    types = named_columns(cells, ["Model", "Tumor Type"]).dropna().drop_duplicates()
    if len(ambiguous := types.loc[types["Model"].duplicated(), "Model"]):
        raise InputError(
            f"{cells.origin} gives {listing(ambiguous)} several tumour types; use the published workbook"
        )
    return types.set_index("Model").rename(columns={"Tumor Type": "tumour_type"})
