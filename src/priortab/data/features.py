"""A matrix's labels as distinct features, each with its gene."""

import numpy as np
import pandas as pd

from priortab.data.genes import GeneTable, mangled_date
from priortab.data.identifiers import human_genes, mouse_genes, naming_columns
from priortab.data.mouse import orthologues, species_of
from priortab.data.profiles import dense
from priortab.data.scales import UNLOGGED
from priortab.findings import Finding
from priortab.io.account import ProcessingLog
from priortab.io.formats.proteins import drop_decoys
from priortab.io.matrix import Matrix, merge_columns
from priortab.io.missing import missing_cells

MERGE_RULES = dict.fromkeys(UNLOGGED, "sum") | {"mutations": "max"}
MIN_MERGED, MANY_GENES = 10, 1000
MIN_AT_FLOOR = 3  # so many features at a sample's lowest value are undetected ones
# These are counted. The other kinds of match are less sure, so each is listed.
ROUTINE_KINDS = {
    "approved symbols",
    "Ensembl IDs",
    "Entrez IDs",
    "HGNC IDs",
    "UniProt accessions",
    "protein groups",
}


def name_features(
    matrix: Matrix, scale: str, identifiers: str, genes: GeneTable | None, assume_human: bool = False
) -> None:
    """Merge repeated features, and replace `matrix.labels` with `name`, `gene`, `identifier` and `kind`.

    A mouse's feature has the mouse's symbol as its `name`, and the human orthologue as its `gene`.
    """
    account, are_groups = matrix.account, scale == "intensity"
    if are_groups:
        drop_decoys(matrix)
        matrix.values = np.nan_to_num(dense(matrix.values))
    account.note("features", "read", len(matrix.labels), matrix.origin)
    if identifiers == "hgnc":
        assert genes is not None
        found = human_genes(matrix, genes, assume_human, are_groups)
    elif identifiers == "mouse":
        found = mouse_genes(matrix, genes, are_groups)
    else:
        written = matrix.labels[naming_columns(matrix.labels)[0]]
        gene = written if identifiers == "as_is" else ""
        found = pd.DataFrame({"identifier": written, "gene": gene, "kind": "plain names"})
    if "name" not in found:
        found["name"] = found["gene"].where(found["gene"] != "", found["identifier"])

    nameless = (found["gene"] == "") & missing_cells(found["name"]) | (found["name"] == "")
    dates = (found["gene"] == "") & (found["name"].map(mangled_date) != "") & (identifiers == "hgnc")
    account.note("features", "dropped", int(nameless.sum()), f"no identifier in {matrix.origin}")
    account.note(
        "features", "dropped", found.loc[dates, "name"], "symbols turned into dates that fit no one gene"
    )
    # GENCODE repeats the genes that X and Y share. Aligners mask the copy on Y, so it holds nothing.
    on_y = matrix.labels.apply(lambda column: column.str.endswith("_PAR_Y")).any(axis=1).to_numpy()
    copies = on_y & found["name"].isin(found["name"][~on_y]) & (scale not in MERGE_RULES)
    account.note("features", "dropped", found.loc[copies, "identifier"], "copies on Y of genes on X")
    unwanted = nameless | dates | copies
    kept = found[~unwanted]
    if identifiers == "hgnc":
        _note_mapping(kept, account)
    elif identifiers == "mouse":
        is_alone = kept["gene"] == ""
        account.note(
            "features", "mapped", int((~is_alone).sum()), "to their human orthologues, for the priors"
        )
        account.note("features", "kept", kept.loc[is_alone, "name"].unique(), "no one human orthologue")

    rule = MERGE_RULES.get(scale, "mean")
    account.note(
        "features",
        "merged",
        kept.loc[kept["name"].duplicated(), "name"].unique(),
        f"repeated; took the {rule}",
    )
    if not matrix.has_gene_map:
        _check_merging(kept["name"], rule, matrix)
    targets, _ = pd.factorize(found["name"].where(~unwanted))
    if scale == "log" and isinstance(matrix.values, np.ndarray):
        _skip_undetected(matrix.values, targets)
    matrix.values = merge_columns(matrix.values, targets, rule)
    matrix.labels = kept.drop_duplicates("name").reset_index(drop=True)


def name_across(matrix: Matrix, scale: str, identifiers: str, genes: GeneTable | None) -> None:
    """Name the features of a matrix of either species. Genes take their orthologues' names if need be."""
    columns = naming_columns(matrix.labels)
    is_mouse = any(species_of(matrix.labels[name].str.partition(";")[0]) == "mouse" for name in columns)
    its_identifiers = "mouse" if is_mouse else "hgnc"
    name_features(matrix, scale, its_identifiers, genes)
    if its_identifiers != identifiers:
        human, symbols = matrix.labels["gene"], orthologues().drop_duplicates("human").set_index("human")
        names = (human if is_mouse else human.map(symbols["symbol"])).where(human != "")
        matrix.account.note(
            "features", "mapped", int(names.count()), "to their orthologues (`across_species`)"
        )
        matrix.labels["name"] = names
        matrix.keep_features((names.notna() & ~names.duplicated()).to_numpy())


def shown_names(features: pd.DataFrame) -> pd.Series:
    """Return each feature's name without its modality. For the mouse, this is not its `gene`."""
    pairs = zip(features["feature"], features["modality"], strict=True)
    return pd.Series([name.removesuffix(f":{modality}") for name, modality in pairs], features.index, object)


def _check_merging(names: pd.Series, rule: str, matrix: Matrix) -> None:
    """Report features that merge into half as many or fewer, as when their panels are taken for their names."""
    sizes = names.value_counts()
    if len(names) < MIN_MERGED + len(sizes) or 2 * len(sizes) > len(names):
        return
    measured = (
        f"{len(names):,} features of {matrix.origin} have only {len(sizes):,} different names, such as "
        f'"{sizes.index[0]}" ({sizes.iloc[0]:,} times), so each name takes the {rule} of its features'
    )
    if len(sizes) >= MANY_GENES:  # probes, transcripts or sites of a whole genome
        matrix.account.note("warning", "kept", 1, measured)
        return
    remedy = "give each feature its own name, or set `id_column` or `header_row` to where those names are"
    matrix.account.report(Finding("merged_features", measured, remedy, sizes.index[sizes > 1].tolist()))


def _skip_undetected(values: np.ndarray, targets: np.ndarray) -> None:
    """Blank the repeats of a gene that lie at a sample's floor, the log of no reads, where another does not.

    Their mean would be far below the gene's level. Each sample is taken by itself, so it reads the same alone.
    """
    repeats = np.flatnonzero(pd.Series(targets).duplicated(keep=False) & (targets >= 0))
    if not len(repeats):
        return
    floor = np.fmin.reduce(values, axis=1, keepdims=True)
    is_floor = (floor == 0) | ((values == floor).sum(axis=1, keepdims=True) >= MIN_AT_FLOOR)
    block = values[:, repeats]
    highest = pd.DataFrame(block.T).groupby(targets[repeats]).transform("max").to_numpy().T
    values[:, repeats] = np.where(is_floor & (block == floor) & (highest > floor), np.nan, block)


def _note_mapping(found: pd.DataFrame, account: ProcessingLog) -> None:
    for kind, group in found[(found["gene"] != "") & (found["gene"] != found["identifier"])].groupby("kind"):
        if kind in ROUTINE_KINDS:
            account.note("features", "mapped", len(group), f"{kind}, to HGNC's approved symbols")
        else:
            account.note("features", "mapped", group["identifier"] + " = " + group["gene"], str(kind))
    unresolved = found.loc[found["gene"] == "", "name"].unique()
    account.note("features", "kept", unresolved, "no one human gene fits, so they keep their names")
