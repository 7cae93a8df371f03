"""The genes that go with the outcome: a heat map, a table, a look-up, and each model's ranking."""

from collections.abc import Iterator

import pandas as pd

from priortab.analysis.importance import TOP, top_size
from priortab.evaluation.significance import MAX_FDR
from priortab.report import drawing, gene_words, words
from priortab.report.blocks import Block, Figure, Formatted, Table, Text
from priortab.report.heat_map import draw_heat_map
from priortab.report.results import Experiment
from priortab.report.sections.gene_lookup import gene_lookup
from priortab.report.sections.volcano import volcano

LISTED, PER_CLASS = 20, 6
MARK = "*"  # follows a gene that misses the false discovery rate


def blocks(experiment: Experiment) -> Iterator[Block]:
    genes, noun, found = experiment.genes, words.feature_noun(experiment), len(experiment.discoveries)
    if genes.empty:
        yield Text(
            f"No {noun} could be tested: too few samples or groups differ in their values and the outcome."
        )
        return
    text = f"Each {noun} was compared with {words.outcome(experiment)} by itself{gene_words.design(experiment)}. "
    if reason := gene_words.why_unconfirmed(experiment):
        yield Text(text.strip())
        yield Text(f"No direction is given, as {reason}; this order may be chance.", "warning")
    else:
        yield Text(
            f"{text}{found:,} of {len(genes):,} pass {gene_words.RATE}, so about 1 in 20 of those is there by chance. "
            f"“Higher” means higher {gene_words.direction(experiment)}."
        )
    yield gene_lookup(experiment)
    yield volcano(experiment)
    if not reason:  # genes picked from noise would show a contrast too
        yield _heat_map(experiment)
        if experiment.has_class_genes:
            yield _class_table(experiment)
    yield _table(experiment)
    if experiment.is_screen:
        yield Text(
            f"A screen has no signature, as each treatment needs {noun}s and weights of its own.", "note"
        )


def _class_table(experiment: Experiment) -> Table:
    """Tabulate each class's own discoveries."""
    found, noun = experiment.discoveries, words.feature_noun(experiment)
    frame = pd.DataFrame({"Class": experiment.classes})
    frame["Found"] = frame["Class"].map(found["contrast"].value_counts()).fillna(0).astype(int)
    top = found.groupby(["contrast", "direction"]).head(PER_CLASS)
    for direction in ("higher", "lower"):
        names = top[top["direction"] == direction].groupby("contrast")["name"].agg(", ".join)
        frame[f"{direction.capitalize()} than in the rest"] = frame["Class"].map(names)
    note = f"All pass {gene_words.RATE}. Each {noun} is under the class that it sets apart most."
    data = (
        found.drop(columns="name")
        .sort_values(["contrast", "rank"])
        .filter(["contrast", "gene", "modality", "rank", "direction", "effect", "fdr"])
    )
    return Table("class_genes", f"The top {noun}s of each class", frame, note, lists_genes=True, data=data)


def _table(experiment: Experiment) -> Table:
    top, noun = experiment.leading_genes.head(TOP), words.feature_noun(experiment)
    heading, meaning = gene_words.effect(experiment)
    directions = top["direction"].where(gene_words.is_confirmed(experiment), "unclear")
    frame = pd.DataFrame({"Rank": top["rank"], noun.capitalize(): top["name"], "Direction": directions})
    if experiment.gene_tests["contrasts"] > 1:
        frame["Treatment" if experiment.is_screen else "Class"] = top["contrast"]
    frame[heading] = top.get("hazard_ratio", top["effect"])
    if experiment.cohorts:
        frame["Cohorts that agree"] = [
            Formatted(f"{agree} of {count}", agree, measured=count)
            for agree, count in top[["agree", "cohorts"]].to_numpy()
        ]
    frame["Stability"], frame["FDR"] = top["stability"], top["fdr"]
    frame[f"FDR under {MAX_FDR:.0%}"] = (top["fdr"] <= MAX_FDR).map({True: "yes", False: "no"})
    importance = experiment.importance
    for model in list(experiment.rankings)[:4]:
        ranks = importance[importance["model"] == model].set_index("feature")["rank"]
        frame[f"Rank in {model}"] = top["feature"].map(ranks)
    note = (
        f"{heading} is {meaning}. Stability is the share of random halves of the cohort that put the {noun} in their "
        f"top {top_size(experiment.summary['features'])}. FDR, the false discovery rate, is the share of false "
        f"findings to expect among those as significant as this one. Those that pass come first"
        f"{', and the classes take turns' if experiment.has_class_genes else ''}. "
        f"All are in {experiment.place.format('genes')}."
    )
    return Table(
        "top_genes",
        f"Top {noun}s",
        frame,
        note,
        folded=True,
        lists_genes=True,
        data=experiment.table("genes"),
    )


def _heat_map(experiment: Experiment) -> Figure:
    values, noun = experiment.table("top_gene_values"), words.feature_noun(experiment)
    genes = experiment.genes[experiment.genes["feature"].isin(values["feature"])]
    samples = values.drop_duplicates("sample")
    order = {name: place for place, name in enumerate(experiment.classes)}
    genes = genes.assign(misses=genes["fdr"] > MAX_FDR, place=genes["contrast"].map(order))
    genes = genes.sort_values(["misses", "place", "direction", "rank"])
    z = values.pivot(index="feature", columns="sample", values="z").loc[genes["feature"], samples["sample"]]
    axes = drawing.new_axes(drawing.HALF, max(drawing.rows_height(len(genes), 0.105), 2.5))
    note = f"These {noun}s were picked on these samples, so the contrast is sharper than a new cohort would show."
    marks = genes["misses"].map({True: f" {MARK}", False: ""})
    names = genes["name"].map(lambda name: drawing.short(name, 20)) + marks
    if genes["misses"].any():
        note += f" Those with {MARK} miss {gene_words.RATE}, so their contrast may be chance."
    note += draw_heat_map(axes, experiment, z.set_axis(names), samples["outcome"])
    return drawing.finish(axes, "top_genes", f"The top {noun}s in each sample", note)


def model_rankings(experiment: Experiment) -> Iterator[Block]:
    """Yield each model's top features, such as those of sTabNet's attention."""
    if not (ranked := experiment.rankings):
        return
    noun = words.feature_noun(experiment)
    frame = pd.concat(rows.head(LISTED) for rows in ranked.values())[
        ["model", "rank", "name", "score", "stability"]
    ]
    note = (
        f"A model's own weights or attention show how it predicts. Among {noun}s that rise together it may lean on "
        f"any, so these lists repeat less well than the one above. The score is a {noun}'s importance in excess of "
        "the usual, in standard deviations, and stability is the share of fits that put it in the top "
        f"{top_size(experiment.summary['features'])}. All are in {experiment.place.format('importance')}."
    )
    note += gene_words.noise_warning(experiment, ranked)
    frame = frame.rename(columns={"name": noun}).rename(columns=str.capitalize)
    whole = experiment.importance.pivot(index="feature", columns="model", values="rank")[list(ranked)]
    whole = whole.sort_values(list(ranked)).astype("Int64").add_prefix("rank in ").reset_index()
    title = f"The top {noun}s of each model"
    yield Table("top_features", title, frame, note, folded=True, lists_genes=True, data=whole)
