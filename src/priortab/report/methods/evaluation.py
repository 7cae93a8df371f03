"""The methods' clauses on splits, scores, verdicts and decisions."""

from priortab.evaluation.intervals import DEPENDENCE
from priortab.evaluation.permutation import PERMUTATIONS
from priortab.evaluation.verdicts import MAX_MODEL_P_VALUE, MAX_P_VALUE
from priortab.report import words
from priortab.report.decisions import cutoff_choice, horizon
from priortab.report.methods.citations import Citations
from priortab.report.results import Experiment
from priortab.report.words import counted, joined

STUDIES = {
    "sweep": "importances were compared with the truth over simulations of rising difficulty",
    "removal": "models were retrained without their highest-ranked, and their lowest-ranked, features",
    "umap": "a network's representation of held-out samples was drawn by UMAP",
    "top_walk": "the walk that sTabNet relied on most was removed, and the network retrained",
}


def splits(experiment: Experiment, cite: Citations) -> str:
    seeds = experiment.protocol["seeds"]
    over = f" over splits and {counted(seeds, 'seed')}" if seeds > 1 else ""
    return (
        f"models were compared by {words.splitting(experiment)}; {words.metric_name(experiment.metric)} was computed "
        f"on each split's test rows, and averaged{over}"
    )


def headline(experiment: Experiment, cite: Citations) -> str:
    clause = f"the reported model ({experiment.best}) was fixed in advance"
    if experiment.too_few:
        return f"{clause}, and too little was held out for intervals or tests"
    return (
        f"{clause}, and its 95% interval is from a jackknife over held-out {words.held_out_unit(experiment)}s, with "
        f"the variance multiplied by {DEPENDENCE} for the dependence between splits"
    )


def differences(experiment: Experiment, cite: Citations) -> str:
    if experiment.too_few:
        return ""
    draw = " and for the draw of a shuffled prior" if experiment.against_shuffled else ""
    return (
        "differences between models were paired by split and given 95% t intervals, widened for the training rows "
        f"that splits share{cite('interval')}{draw}, and not adjusted for multiple comparisons"
    )


def signal(experiment: Experiment, cite: Citations) -> str:
    if not len(tested := experiment.signal.dropna(subset="p_value").index):
        return ""
    clause = (
        f"association with the outcome was tested by {PERMUTATIONS} permutations of whole "
        f"{words.held_out_unit(experiment)}s, on the fits of ridges and of single features (significant at "
        f"p ≤ {MAX_P_VALUE}, or at p ≤ {MAX_MODEL_P_VALUE} for a model's held-out lead after Bonferroni correction)"
    )
    if experiment.protocol["batch"]:
        clause += ", also within batches" if "batch_only" in tested else ", within batches"
    if "covariates_only" in tested:
        clause += ", and on the residuals of a regression on the covariates"
    return clause


def learning_curve(experiment: Experiment, cite: Citations) -> str:
    if len(experiment.table("learning_curve").dropna(subset="score")) < 2:
        return ""
    return "the learning curve is that of a ridge regression on subsets of each split's training samples"


def decisions(experiment: Experiment, cite: Citations) -> str:
    clauses, task = [], experiment.task
    grouped = ", allowing for groups" if words.grouping(experiment) or experiment.is_screen else ""
    if len(experiment.best_rows("calls")):
        rest = ", one class against the rest," if len(experiment.classes) > 2 else ""
        clauses.append(
            f"sensitivity, specificity and predictive values{rest} were measured at {cutoff_choice(experiment)}, with "
            f"Wilson intervals{grouped}"
        )
    if len(bins := experiment.best_rows("survival")):
        clauses.append(
            f"the probability of surviving to {horizon(experiment, bins['horizon'].iloc[0])} came from a baseline "
            "hazard matched to the training rows' Kaplan-Meier curve, and was compared with Kaplan-Meier estimates "
            "in held-out rows"
        )
    if task == "survival" and len(experiment.best_rows("hazard_ratios")):
        clauses.append(
            "hazard ratios came from Cox regression on the features' part of the held-out risks, stratified by any "
            f"batch, with Breslow's ties{grouped} and the score's variance doubled for shared training rows"
        )
    if task == "survival":
        clauses.append("held-out risks were halved at each split's median, and compared by the log-rank test")
    if len(experiment.best_rows("picks")):
        clauses.append(
            "each held-out sample's top-ranked treatment was compared with the one that was most potent in the "
            "training rows, by a paired t interval"
        )
    if len(experiment.table("treatment_genes")):
        clauses.append(
            f"{words.feature_noun(experiment)}s were also tested, and corrected, within each treatment"
        )
    return "; ".join(clauses)


def studies(experiment: Experiment, cite: Citations) -> str:
    return joined(text for name, text in STUDIES.items() if experiment.protocol["studies"][name] is not None)


def development(experiment: Experiment, cite: Citations) -> str:
    chosen = "the software's designs and defaults were chosen with the help of these data, so scores are optimistic"
    return chosen if experiment.is_development else ""


CLAUSES = (splits, headline, differences, signal, learning_curve, decisions, studies, development)
