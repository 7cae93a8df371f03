"""Genomics of Drug Sensitivity in Cancer: both screens, with expression from Cell Model Passports."""

import io
from collections.abc import Mapping

import numpy as np
import pandas as pd

from priortab.config.datasets import GdscDataset
from priortab.data.assembly import Modality, assemble
from priortab.data.dataset import Dataset
from priortab.data.genes import GeneTable
from priortab.errors import InputError, suggestion
from priortab.io.account import ProcessingLog
from priortab.io.columns import as_classes, as_numbers
from priortab.io.layout import find_table
from priortab.io.matrices import cleaned, read_matrix
from priortab.io.matrix import Matrix
from priortab.io.tables import read_cells
from priortab.io.text import TextCells, chunks, decoding
from priortab.io.values import read_numbers
from priortab.sources.archives import open_data
from priortab.sources.columns import named_columns, sheet_cells

ANNOTATIONS = ["model_id", "model_name", "tissue", "cancer_type"]
# The model list of 2019 has as a type of its own what later lists count as NSCLC.
RENAMED_TYPES = {"Lung Adenocarcinoma": "Non-Small Cell Lung Carcinoma"}
MISSPELT_DRUGS = {"Venotoclax": "Venetoclax"}
MIN_SHARED_LINES = 10


def read(config: GdscDataset, sources: Mapping[str, str], genes: GeneTable | None) -> Dataset:
    account = ProcessingLog()
    screens = pd.concat([_screen(sources[name], name) for name in ("gdsc2", "gdsc1")], ignore_index=True)
    account.note("responses", "read", len(screens), "GDSC1 and GDSC2, all cell lines")
    responses = one_assay_a_drug(screens, account)

    samples = named_columns(read_cells(sources["gdsc_models"]), ANNOTATIONS).set_index("model_id")
    samples["cancer_type"] = samples["cancer_type"].replace(RENAMED_TYPES)
    samples = samples[samples.index.isin(responses["sample"])]
    if (wanted := config.cancer_type) is not None:
        if wanted not in (types := set(samples["cancer_type"].dropna())):
            raise InputError(
                f'GDSC screened no `cancer_type` "{wanted}"; {suggestion(wanted, sorted(types))}'
            )
        samples = samples[samples["cancer_type"] == wanted]

    if config.expression:
        modality = Modality(read_matrix(config.expression, genes, samples.index), config.expression.scale)
    else:
        modality = Modality(_read_counts(sources["gdsc_rnaseq"], sources["gdsc_genes"]), "counts")
    unlisted = f"not a screened line of {wanted}" if wanted else "not screened"
    return assemble({"expression": modality}, samples, responses, config, genes, account, unlisted)


def one_assay_a_drug(screens: pd.DataFrame, account: ProcessingLog) -> pd.DataFrame:
    """Return one `ln_ic50` for each line and drug, on the scale of the drug's main assay.

    An assay is a drug ID in a screen. The main one is GDSC2's, then the one with most lines. A line that it lacks
    takes the next assay's value, shifted by the median difference between the two over the lines in both.
    """
    screens = screens.assign(treatment=as_classes(screens["treatment"].replace(MISSPELT_DRUGS)))
    drugs, repeats, shifted, unplaced = {}, 0, 0, 0
    for drug, rows in screens.dropna().groupby("treatment"):
        assays = [
            (screen != "gdsc2", -len(assay), drug_id, assay.groupby("sample")["ln_ic50"].mean())
            for (screen, drug_id), assay in rows.groupby(["screen", "drug_id"])
        ]
        main, *others = (assay[-1] for assay in sorted(assays, key=lambda assay: assay[:-1]))
        values = main
        for other in others:
            differences, extra = (main - other).dropna(), other.drop(values.index, errors="ignore")
            repeats += len(other) - len(extra)
            if len(differences) < MIN_SHARED_LINES:
                unplaced += len(extra)
            elif len(extra):
                values = pd.concat([values, extra + differences.median()])
                shifted += len(extra)
        drugs[drug] = values
    account.note(
        "responses", "dropped", repeats, "screened twice; kept the drug's main assay, GDSC2's if any"
    )
    account.note("responses", "mapped", shifted, "only in another assay; shifted onto the main assay's scale")
    account.note(
        "responses", "dropped", unplaced, "only in an assay that shares too few lines with the main one"
    )
    table = pd.concat(drugs, names=["treatment", "sample"]).reset_index()
    return table[["sample", "treatment", "ln_ic50"]].sort_values(["sample", "treatment"], ignore_index=True)


def _screen(path: str, name: str) -> pd.DataFrame:
    cells = sheet_cells(path, 0)
    table = named_columns(cells, ["SANGER_MODEL_ID", "DRUG_ID", "DRUG_NAME", "LN_IC50"])
    table["LN_IC50"] = as_numbers(table["LN_IC50"], cells.origin)
    return table.set_axis(["sample", "drug_id", "treatment", "ln_ic50"], axis=1).assign(screen=name)


def _read_counts(path: str, gene_list: str) -> Matrix:
    """Read counts, under several header rows. The first names the models; data starts at the first SIDG."""
    origin = "GDSC's read counts"
    with open_data(path, "*read_count*.csv") as stream, decoding(path):
        grid = find_table(
            TextCells(chunks(io.TextIOWrapper(stream, encoding="utf-8-sig"), origin), origin), 1
        )
        first = next((line for line, row in grid.head() if row[0].startswith("SIDG")), None)
        if first is None:
            raise InputError(
                f"{path} has no rows of SIDG genes; point `gdsc_rnaseq` at Cell Model Passports' RNA-seq"
            )
        grid.names = [name if name.startswith("SIDM") else "" for name in grid.names]
        grid.cells.skip_to(first)
        numbers = read_numbers(grid, ".")
    hgnc = named_columns(read_cells(gene_list), ["gene_id", "hgnc_id"]).dropna()
    ids = numbers.labels.iloc[:, 0].map(dict(hgnc.to_numpy())).fillna(numbers.labels.iloc[:, 1])
    matrix = Matrix(
        numbers.values.T, numbers.columns, ids.to_frame("gene"), grid.origin, samples_in="columns"
    )
    # Which genes are empty tells which institute sequenced a line.
    complete = ~np.isnan(matrix.values).any(axis=0)
    matrix.account.note(
        "features", "dropped", numbers.labels.iloc[~complete, 1], "not measured in every line"
    )
    matrix.keep_features(complete)
    return cleaned(matrix)
