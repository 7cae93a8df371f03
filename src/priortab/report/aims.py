"""The project's aims for the two papers' experiments, each held against the results."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from priortab.config.experiments import ENSEMBLE
from priortab.evaluation.metrics import WITHIN
from priortab.report import overview, paper
from priortab.report.blocks import Table, number, signed
from priortab.report.results import Experiment, Results
from priortab.report.words import counted, joined

TABULAR_SETS = 7
# A score that is written to six figures can fall short of an equal one by rounding alone.
ROUNDING = 1e-6


@dataclass(frozen=True)
class Finding:
    measured: str
    met: bool | None  # None: what was run cannot settle it


def aims_table(results: Results) -> Table:
    lines = []
    for aim, measure in AIMS.items():
        finding = measure(results)
        verdict = {True: "met", False: "not met", None: "open"}[finding.met] if finding else "not measured"
        lines.append({"Aim": aim, "Measured": finding.measured if finding else None, "Verdict": verdict})
    note = "Aims are held against mean scores, without intervals. An open aim needs experiments that were not run."
    return Table("aims", "Aims", pd.DataFrame(lines), note)


def plato_reaches_naive(results: Results, metric: str) -> Finding | None:
    experiments = [*paper.paper_experiments(results, 1), *paper.paper_experiments(results, 4)]
    gaps = _gaps(experiments, "plato", ["naive"], metric)
    planned = paper.published()["experiment"].nunique()
    return _tally(gaps, gaps >= -ROUNDING, planned, planned)


def plato_leads_baselines(results: Results, metric: str) -> Finding | None:
    figures = paper.published().query("table == 1 and model != 'plato'")
    baselines = list(figures["model"].unique())
    complete = [
        each for each in paper.paper_experiments(results, 1) if set(baselines) <= set(each.full_models)
    ]
    gaps = _gaps(complete, "plato", baselines, metric)
    return _tally(gaps, gaps > 0, 4, figures["experiment"].nunique())


def attention_finds_truth(results: Results) -> Finding | None:
    if (sweep := _separation_sweep(results)) is None:
        return None
    rows = sweep[(sweep["separation"] == 0.1) & (sweep["model"] == "stabnet")]
    auroc = rows["importance_auroc"].mean()
    return Finding(f"AUROC {number(auroc)} (simulation †)", bool(auroc >= 0.98)) if len(rows) else None


def accuracy_holds_at_every_separation(results: Results) -> Finding | None:
    sweep = _separation_sweep(results)
    if sweep is None or not {"stabnet", "xgboost"} <= set(sweep["model"]):
        return None
    accuracy = sweep.pivot_table("accuracy", "separation", "model")
    gaps = accuracy["stabnet"] - accuracy["xgboost"]
    measured = (
        f"{signed(gaps.min())} at separation {gaps.idxmin():g}, the worst of {len(gaps)} (simulation †)"
    )
    return Finding(measured, bool(gaps.min() >= -0.02 - ROUNDING))


def stabnet_is_close(results: Results, name: str, rivals: list[str], metric: str) -> Finding | None:
    for each in results.named([name]):
        scores = each.scores(metric)
        if "stabnet" in scores and len(others := scores[scores.index.isin(rivals)]):
            gap, rival = scores["stabnet"] - others.iloc[0], f"{number(others.iloc[0])} for {others.index[0]}"
            measured = f"{number(scores['stabnet'])} against {rival}: {signed(gap)} ({each.label})"
            return Finding(measured, bool(gap >= -0.01 - ROUNDING))
    return None


def tables_match_xgboost(results: Results) -> Finding | None:
    tables = [each for each in results.all if each.protocol["data"]["reader"] == "tabular"]
    if not len(gaps := _gaps(tables, "stabnet", ["xgboost"], "accuracy")):
        return None
    met = bool(gaps.median() >= -0.01 - ROUNDING) if len(gaps) >= TABULAR_SETS else None
    return Finding(f"median difference {signed(gaps.median())} over {len(gaps)}: {_listed(gaps)}", met)


def ensemble_ranks_first(results: Results) -> Finding | None:
    """Experiments field different models, so each rival is met only on the experiments that have both."""
    ranks = overview.ranks(results.confirming)
    if ENSEMBLE not in ranks:
        return None
    leads = ranks.drop(columns=ENSEMBLE).sub(ranks[ENSEMBLE], axis=0)
    ahead = [f"{name} (on {leads[name].count()})" for name in leads if leads[name].mean() < 0]
    measured = (
        f"average rank {ranks[ENSEMBLE].mean():.2f} on {counted(ranks[ENSEMBLE].count(), 'experiment')}; "
    )
    measured += f"on the experiments that they share, it is behind {joined(ahead) or 'no model'}"
    return Finding(measured, not ahead)


def joint_beats_its_parents(results: Results) -> Finding | None:
    family = ["joint", "plato", "stabnet"]
    ranks = overview.ranks(results.confirming).reindex(columns=family).dropna()
    if not len(ranks):
        return None
    means = ranks.mean()
    measured = joined([f"{name} {means[name]:.2f}" for name in family])
    return Finding(
        f"{measured}, on the {counted(len(ranks), 'experiment')} with all three",
        bool(means["joint"] < means.drop("joint").min()),
    )


def defaults_are_near_ridge(results: Results, network: str) -> Finding | None:
    """Ridge picks its penalty on validation rows even without a search. RMSE has no scale for a fixed margin."""
    untuned = [
        each
        for each in results.confirming
        if each.protocol["search"]["trials"] == 1 and each.metric != "rmse"
    ]
    gaps = _gaps([each for each in untuned if not each.too_few], network, ["ridge"])
    finding = _tally(gaps, gaps >= -0.02 - ROUNDING, len(gaps), len(gaps))
    return finding and Finding(f"{finding.measured}; mean {signed(gaps.mean())}", finding.met)


SURVIVAL_BASELINES = [
    "ridge",
    "lasso",
    "xgboost",
    "survival_boosting",
    "componentwise_boosting",
    "survival_svm",
]
AIMS: dict[str, Callable[[Results], Finding | None]] = {
    "PLATO is at or above naive on all ten drug-response sets, in pooled Pearson": lambda results: (
        plato_reaches_naive(results, "pearson")
    ),
    "The same, within treatments": lambda results: plato_reaches_naive(results, WITHIN),
    "PLATO leads the paper's ten baselines on four of Table 1's six sets, in pooled Pearson": lambda results: (
        plato_leads_baselines(results, "pearson")
    ),
    "The same lead, within treatments": lambda results: plato_leads_baselines(results, WITHIN),
    "At separation 0.1, attention finds the informative features with AUROC of 0.98": attention_finds_truth,
    "sTabNet's accuracy is at most 0.02 below XGBoost's at any separation": accuracy_holds_at_every_separation,
    "On METABRIC's subtypes, sTabNet's accuracy is at most 0.01 below XGBoost's": lambda results: (
        stabnet_is_close(results, "metabric_subtype", ["xgboost"], "accuracy")
    ),
    "On METABRIC's survival, sTabNet's C-index is at most 0.01 below the best baseline's": lambda results: (
        stabnet_is_close(results, "metabric_survival", SURVIVAL_BASELINES, "c_index")
    ),
    "On tables with no prior, sTabNet's median accuracy is at most 0.01 below XGBoost's": tables_match_xgboost,
    "The ensemble has the best average rank on the experiments that confirm": ensemble_ranks_first,
    "The joint model has a better average rank there than both networks": joint_beats_its_parents,
    "Untuned PLATO is at most 0.02 below ridge on the experiments that confirm": lambda results: (
        defaults_are_near_ridge(results, "plato")
    ),
    "Untuned sTabNet is at most 0.02 below ridge on the experiments that confirm": lambda results: (
        defaults_are_near_ridge(results, "stabnet")
    ),
}


def _gaps(
    experiments: list[Experiment], model: str, rivals: list[str], metric: str | None = None
) -> pd.Series:
    """The model's score minus its best rival's, for the experiments that have both."""
    scores = {each.label: each.scores(metric).reindex([model, *rivals]) for each in experiments}
    return pd.Series(
        {label: own[model] - own[rivals].max() for label, own in scores.items()}, dtype=float
    ).dropna()


def _tally(gaps: pd.Series, passed: pd.Series, needed: int, planned: int) -> Finding | None:
    if not len(gaps):
        return None
    met = True if passed.sum() >= needed else False if (~passed).sum() > planned - needed else None
    return Finding(f"{passed.sum()} of {len(gaps)} scored; differences: {_listed(gaps)}", met)


def _listed(gaps: pd.Series) -> str:
    return ", ".join(f"{label} {signed(gap)}" for label, gap in gaps.items())


def _separation_sweep(results: Results) -> pd.DataFrame | None:
    for each in results.named(["simulation"]):
        if each.protocol.get("studies", {}).get("sweep"):
            return each.table("studies/sweep").query("setting == 'separation'")
    return None
