"""A saved network's insides on new samples: its embeddings, its pathway units and its attention."""

import numpy as np
import pandas as pd

from priortab.data.features import shown_names
from priortab.data.rows import Rows
from priortab.errors import InputError, listing, suggestion
from priortab.models import insides
from priortab.models.bundle import Bundle, Member
from priortab.models.registry import MODELS
from priortab.prediction.rows import NewRows

PATHWAY_COLUMNS = ["kind", "gene_set", "contribution"]


def embedding_members(bundle: Bundle) -> dict[str, Member]:
    """Return the members that have a hidden layer, or refuse if there is none."""
    found = {
        name: each for name, each in bundle.members.items() if MODELS[each.predictor.recipe.model].embeds
    }
    if not found:
        raise InputError(
            f"{' + '.join(bundle.members)} has no hidden layer to give; take a network, such as plato, stabnet or mlp"
        )
    return found


def embed_rows(bundle: Bundle, rows: Rows, samples: np.ndarray) -> pd.DataFrame:
    """Return each network's last hidden layer by sample, averaged over its treatments. `samples` names the rows."""
    layers = [
        pd.DataFrame(member.predictor.represent(rows.with_average_covariates())).add_prefix(f"{name}_")
        for name, member in embedding_members(bundle).items()
    ]
    return pd.concat(layers, axis=1).groupby(samples, sort=False).mean().rename_axis("sample")


def embed_cohort(rows: NewRows) -> pd.DataFrame:
    """Embed a new cohort. A sample that the guards do not let be scored is left empty."""
    samples = rows.scored["sample"].to_numpy()
    parts = (
        embed_rows(rows.bundle, block, samples[part]) for part, block in rows.blocks(np.arange(len(samples)))
    )
    return pd.concat(parts).reindex(pd.Index(rows.table["sample"].unique(), name="sample"))


def explain_pathways(bundle: Bundle, rows: Rows, genes: pd.DataFrame, count: int) -> pd.DataFrame | None:
    """Split the totals that `genes` explains among the leading gene sets, or return None if no member has any."""
    members = [member for member in bundle.members.values() if member.gene_sets]
    if not members:
        return None
    keys = genes.loc[genes["kind"] == "baseline"].filter(["sample", "treatment", "class"])
    direction = insides.class_direction(bundle.task, keys.get("class", keys["sample"]).to_numpy())
    traces = [
        each.weight * insides.trace_units(each.predictor, rows, direction).contributions for each in members
    ]
    by_set = pd.concat(
        pd.DataFrame(trace[:, :-1].T, each.gene_sets) for each, trace in zip(members, traces, strict=True)
    )
    by_set = by_set.groupby(level=0, sort=False).sum()
    moved = by_set.to_numpy(float).T
    top = np.argsort(-np.abs(moved), axis=1, kind="stable")[:, :count]
    leading, unlisted = np.take_along_axis(moved, top, axis=1), sum(trace[:, -1] for trace in traces)
    # Each row's lines end with its baseline.
    row = np.r_[0, np.cumsum(genes["kind"].to_numpy() == "baseline")[:-1]]
    total = np.bincount(row, genes["contribution"].to_numpy(float))
    rest = {
        "other sets": moved.sum(axis=1) - leading.sum(axis=1),
        "genes in no set": unlisted,
        "all else": total - moved.sum(axis=1) - unlisted,
    }
    names = np.column_stack([by_set.index.to_numpy(object)[top], np.full((len(top), len(rest)), "")])
    return keys.iloc[np.repeat(np.arange(len(keys)), names.shape[1])].assign(
        kind=np.tile(["gene set"] * top.shape[1] + list(rest), len(keys)),
        gene_set=names.ravel(),
        contribution=np.column_stack([leading, *rest.values()]).ravel(),
    )


def select_gene(attention: pd.DataFrame, gene: str, measured: pd.Series) -> pd.DataFrame:
    """Select one gene's lines of a table of attention, in any case. A `measured` gene may have none."""
    names = set(measured)
    matches = [gene] if gene in names else [name for name in names if name.casefold() == str(gene).casefold()]
    if len(matches) != 1:
        raise InputError(f'"{gene}" is not among the model\'s genes; {suggestion(str(gene), sorted(names))}')
    return attention[attention["gene"] == matches[0]].reset_index(drop=True)


def saved_neighbours(bundle: Bundle, gene: str) -> pd.DataFrame:
    """Return a gene's neighbours, with their attention on the training samples."""
    tables = {name: each.attention for name, each in bundle.members.items() if each.attention is not None}
    if not tables:
        is_older = any(MODELS[each.predictor.recipe.model].attends for each in bundle.members.values())
        remedy = "an older priortab saved it, so run its experiment again" if is_older else "take plato"
        raise InputError(f"{' + '.join(bundle.members)} holds no attention between genes; {remedy}")
    attention = pd.concat(tables, names=["model"]).reset_index("model")
    return select_gene(attention, gene, shown_names(bundle.features))


def neighbours_by_sample(rows: NewRows, neighbours: pd.DataFrame) -> pd.DataFrame:
    """Repeat the lines of `neighbours` for each new sample, with that sample's attention."""
    features, tables = rows.bundle.features, []
    known = pd.MultiIndex.from_arrays([shown_names(features), features["modality"]])
    first_rows = np.flatnonzero(~rows.scored["sample"].duplicated())
    for model, lines in neighbours.drop(columns="attention_sd").groupby("model", sort=False):
        predictor = rows.bundle.members[str(model)].predictor
        ends = (["gene", "modality"], ["neighbour", "neighbour_modality"])
        wanted = pd.MultiIndex.from_arrays(
            [known.get_indexer(pd.MultiIndex.from_frame(lines[end])) for end in ends]
        )
        edges = pd.MultiIndex.from_arrays(insides.attention_edges(predictor).T).get_indexer(wanted)
        for part, block in rows.blocks(first_rows):
            attention = np.vstack([each[:, edges] for each in insides.sample_attention(predictor, block)])
            samples = rows.scored["sample"].to_numpy()[part][np.argsort(block.sample)]
            tables.append(
                pd.DataFrame({"sample": samples}).merge(lines, "cross").assign(attention=attention.ravel())
            )
    if not tables:
        return pd.DataFrame(columns=["sample", *neighbours.columns.drop("attention_sd")])
    return pd.concat(tables, ignore_index=True)


def unproven_warning(attention: pd.DataFrame) -> str:
    """Return a warning if these lines of the table `attention` come from a network that learned nothing, or ""."""
    if not len(models := attention.loc[~attention["learned"].astype(bool), "model"].unique()):
        return ""
    return f"{listing(models)} was not shown to have learned from the genes, so its attention may be noise"
