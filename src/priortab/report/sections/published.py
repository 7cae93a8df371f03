"""Whether the models beat each published signature, or the user's own lists, scored alone on the same test rows."""

from collections.abc import Iterator

import pandas as pd

from priortab.evaluation.published import WEIGHTS
from priortab.priors.effect_tables import MAX_SIGNATURE_GENES
from priortab.report import words
from priortab.report.blocks import Answer, Block, Table, Text, Tone, number
from priortab.report.decisions import with_interval
from priortab.report.results import Experiment
from priortab.report.signal import YES, doubts, why_unusable
from priortab.report.words import TOO_FEW, UNCLEAR, joined

QUESTION = "Does it beat the published signatures?"
MIN_COVERAGE = 0.5  # of a signature's genes, below which its score here says little about it
MAX_SPELT_OUT = 4


def beats_published(experiment: Experiment) -> Answer | None:
    """Answer whether the headline model beats every reference's own score. A cohort that it learns from is no rival."""
    if not _is_compared(experiment):
        return None
    about, best = experiment.references.set_index("name"), experiment.best
    learned = learned_references(experiment)
    rows = experiment.best_rows("published").set_index("reference")
    rows = rows[[about.loc[name, "kind"] != "cohort" or name not in learned for name in rows.index]]
    if rows.empty:
        return None
    short, tone, lead = _verdict(experiment, rows)
    scores = "; ".join(
        f"{name} has {number(row['reference_score'])} (difference {words.gap(row)})"
        for name, row in rows.head(MAX_SPELT_OUT).iterrows()
    )
    text = f"On the same test samples, {best} has {words.metric_name(experiment.metric)} "
    text += f"{number(rows['score'].iloc[0])}; {scores}. {_what_was_learned(experiment, rows.index)}"
    if handicaps := _handicaps(about.loc[rows.index]):
        text += f" {words.sentences(handicaps)}"
        if short == YES:
            short, tone = "Yes, but not on fair terms", "warning"
    return Answer(QUESTION, short, tone, text, lead)


def blocks(experiment: Experiment) -> Iterator[Block]:
    if not _is_compared(experiment):
        return
    table, metric = experiment.table("published"), words.metric_title(experiment.metric)
    is_headline = table["model"] == experiment.best
    note = "A signature's score is the weighted sum of its genes' z-scores, and not the commercial assay."
    if (table["scored_by"] != WEIGHTS).any():
        note += " A ridge, fitted to the same training rows, stands in where that sum would be no fair rival."
    title = f"{experiment.best} against each signature alone"
    yield Table(
        "published", title, _frame(experiment, table[is_headline], metric).drop(columns="Model"), note
    )
    if not is_headline.all():
        frame = _frame(experiment, table[~is_headline], metric).drop(columns="Scored by")
        yield Table("published_models", "The other models against each", frame, folded=True)
    yield _descriptions(experiment)
    if unchecked := words.unchecked_references(experiment):
        yield Text(unchecked, "warning")


def learned_references(experiment: Experiment) -> list[str]:
    """List the references that a model learned from."""
    if not experiment.referencing_model:
        return []
    return [reference["name"] for reference in experiment.protocol["references"] if reference["learn"]]


def _is_compared(experiment: Experiment) -> bool:
    return bool(experiment.protocol["references"] and experiment.summary["contenders"])


def _verdict(experiment: Experiment, rows: pd.DataFrame) -> tuple[str, Tone, str]:
    """Return the short answer, its tone, and one sentence."""
    best = experiment.best
    if experiment.too_few:
        return TOO_FEW, "unclear", "Too few samples were held out to compare them."
    if len(ahead := rows.index[rows["verdict"] == "worse"]):
        return "No", "worse", f"The model is clearly behind {joined(ahead, 3)}."
    if not experiment.clearly_predicts(best):
        return "No", "plain", f"The model, {best}, did not clearly beat even naive."
    beaten = rows.index[(rows["verdict"] == "better") & ~rows["negligible"].astype(bool)]
    rest = rows.drop(beaten)
    if rest.empty and doubts(experiment):
        return "In doubt", "warning", f"The model is ahead, but {why_unusable(experiment)}."
    if rest.empty:
        return YES, "better", f"The model is clearly ahead of {joined(beaten, 3)}."
    partly = f"is ahead of {joined(beaten, 3)}, but " if len(beaten) else ""
    if len(level := rest.index[rest["negligible"].astype(bool)]):
        return "No", "plain", f"The model {partly}has no lead that matters over {joined(level, 3)}."
    return UNCLEAR, "unclear", f"The model {partly}cannot be told apart from {joined(rest.index, 3, 'or')}."


def _what_was_learned(experiment: Experiment, names: pd.Index) -> str:
    """Say whether the headline model had the signatures' help, and how it does without."""
    model, learned = experiment.referencing_model, names.intersection(learned_references(experiment))
    if learned.empty or experiment.best not in (model, "ensemble"):
        return f"The model did not learn from {'it' if len(names) == 1 else 'them'}."
    alone = number(experiment.scores()[f"{model}_cohort_alone"])
    cohorts = "these cohorts" if experiment.cohorts else "this cohort"
    return f"The model also learned from {joined(learned, 3)}; from {cohorts} alone, {model} has {alone}."


def _handicaps(about: pd.DataFrame) -> list[str]:
    """List what makes a signature's score here too low to judge it by."""
    found = []
    for name, row in about.astype({"listed": float}).iterrows():  # a cohort or a model lists no genes
        if row["finding"] == "reversed_reference":
            found.append(f"the score of {name} points backwards here; check its `higher_in`")
        elif row["features"] < MIN_COVERAGE * row["listed"] and row["listed"] <= MAX_SIGNATURE_GENES:
            found.append(
                f"only {row['features']:,} of the {row['listed']:,.0f} genes of {name} were measured"
            )
    return found


def _frame(experiment: Experiment, table: pd.DataFrame, metric: str) -> pd.DataFrame:
    rows = [row for _, row in table.iterrows()]
    alone = table[["reference_score", "reference_low", "reference_high"]].set_axis(
        ["value", "low", "high"], axis=1
    )
    frame = {
        "Signature": table["reference"].tolist(),
        "Scored by": table["scored_by"].tolist(),
        f"Its {metric}": [with_interval(row, form=number) for _, row in alone.iterrows()],
        "Model": table["model"].tolist(),
        f"The model's {metric}": table["score"].tolist(),
        "Model less signature": [words.gap(row) for row in rows],
        "The model is": [words.verdict(experiment, row) for row in rows],
    }
    return pd.DataFrame(frame)


def _descriptions(experiment: Experiment) -> Table:
    about = experiment.references
    entries = pd.DataFrame([reference.get("entry", {}) for reference in experiment.protocol["references"]])
    frame = pd.DataFrame(
        {
            "Signature": about["name"],
            "Genes": about["listed"].astype("Int64"),
            "Measured": about["features"],
            "Taken to be higher in": about["higher_in"].replace("", None),
        }
    )
    if entries.columns.empty:
        return Table("published_sources", "The signatures", frame)
    headings = {"meaning": "Meaning", "cohorts": "Computed on", "citation": "Citation", "licence": "Licence"}
    frame = frame.join(entries[list(headings)].rename(columns=headings))
    note = "The catalogue's descriptions, cohorts and citations are model-labelled; check each paper."
    return Table("published_sources", "The signatures", frame, note)
