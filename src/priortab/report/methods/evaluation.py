"""The methods' sentences on splits, scores, verdicts and decisions."""

from collections.abc import Iterator

from priortab.evaluation.intervals import DEPENDENCE
from priortab.evaluation.permutation import PERMUTATIONS
from priortab.evaluation.verdicts import MAX_MODEL_P_VALUE, MAX_P_VALUE
from priortab.report import words
from priortab.report.decisions import cutoff_choice, horizon
from priortab.report.methods import cohorts
from priortab.report.methods.citations import Citations
from priortab.report.results import Experiment
from priortab.report.words import counted, joined

STUDIES = {
    "sweep": "importances were compared with the truth over simulations of rising difficulty",
    "removal": "models were retrained without their highest-ranked, and their lowest-ranked, features",
    "umap": "a network's representation of held-out samples was drawn by UMAP",
    "top_walk": "the walk that sTabNet relied on most was removed, and the network retrained",
}


def describe(experiment: Experiment, cite: Citations) -> Iterator[str]:
    """Yield the sentences of the paragraph on evaluation."""
    yield from _scores(experiment, cite)
    yield from _signal(experiment)
    yield from _decisions(experiment)
    yield from cohorts.comparisons(experiment)
    if studies := [
        text for name, text in STUDIES.items() if experiment.protocol["studies"][name] is not None
    ]:
        yield joined(studies)
    if experiment.is_development:
        yield "the software's designs and defaults were chosen with the help of these data, so scores are optimistic"


def _scores(experiment: Experiment, cite: Citations) -> Iterator[str]:
    seeds = experiment.protocol["seeds"]
    over = f" over splits and {counted(seeds, 'seed')}" if seeds > 1 else ""
    yield (
        f"models were compared by {words.splitting(experiment)}; {words.metric_name(experiment.metric)} was computed "
        f"on each split's test rows, and averaged{over}"
    )
    fixed = f"the reported model ({experiment.best}) was fixed in advance"
    if experiment.too_few:
        yield f"{fixed}, and too little was held out for intervals or tests"
        return
    if experiment.holds_out_batches:
        yield fixed
        yield from cohorts.random_effects(experiment, cite)
        return
    yield (
        f"{fixed}, and its 95% interval is from a jackknife over held-out {words.held_out_unit(experiment)}s, with "
        f"the variance multiplied by {DEPENDENCE} for the dependence between splits"
    )
    draw = " and for the draw of a shuffled prior" if experiment.against_shuffled else ""
    yield (
        "differences between models were paired by split and given 95% t intervals, widened for the training rows "
        f"that splits share{cite('interval')}{draw}, and not adjusted for multiple comparisons"
    )


def _signal(experiment: Experiment) -> Iterator[str]:
    if len(tested := experiment.signal.dropna(subset="p_value").index):
        text = (
            f"association with the outcome was tested by {PERMUTATIONS} permutations of whole "
            f"{words.held_out_unit(experiment)}s, on the fits of ridges and of single features (significant at "
            f"p ≤ {MAX_P_VALUE}, or at p ≤ {MAX_MODEL_P_VALUE} for a model's held-out lead after Bonferroni correction)"
        )
        if experiment.cohorts:
            text += ", within cohorts"
        if experiment.protocol["batch"]:
            text += ", also within batches" if "batch_only" in tested else ", within batches"
        if "covariates_only" in tested:
            text += ", and on the residuals of a regression on the covariates"
        yield text
    if experiment.table("learning_curve")["score"].count() > 1:
        yield "the learning curve is that of a ridge regression on subsets of each split's training samples"


def _decisions(experiment: Experiment) -> Iterator[str]:
    grouped = ", allowing for groups" if words.grouping(experiment) or experiment.is_screen else ""
    if len(experiment.best_rows("calls")):
        rest = ", one class against the rest," if len(experiment.classes) > 2 else ""
        yield (
            f"sensitivity, specificity and predictive values{rest} were measured at {cutoff_choice(experiment)}, with "
            f"Wilson intervals{grouped}"
        )
    if len(bins := experiment.best_rows("survival")):
        yield (
            f"the probability of surviving to {horizon(experiment, bins['horizon'].iloc[0])} came from a baseline "
            "hazard matched to the training rows' Kaplan-Meier curve, and was compared with Kaplan-Meier estimates "
            "in held-out rows"
        )
    if len(experiment.best_rows("hazard_ratios")):
        strata = "cohort and any batch" if experiment.cohorts else "any batch"
        yield (
            "hazard ratios came from Cox regression on the features' part of the held-out risks, stratified by "
            f"{strata}, with Breslow's ties{grouped} and the score's variance doubled for shared training rows"
        )
    if experiment.task.is_censored:
        stratified = ", stratified by cohort" if experiment.cohorts else ""
        yield f"held-out risks were halved at each split's median, and compared by the log-rank test{stratified}"
    if len(experiment.best_rows("picks")):
        yield (
            "each held-out sample's top-ranked treatment was compared with the one that was most potent in the "
            "training rows, by a paired t interval"
        )
    if len(experiment.table("treatment_genes")):
        yield f"{words.feature_noun(experiment)}s were also tested, and corrected, within each treatment"
