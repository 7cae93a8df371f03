"""Each treatment's interval and verdict, and the mistakes that chance gives, on planted predictions."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sksurv.metrics import concordance_index_censored

from priortab.evaluation.decisions import outcomes
from priortab.evaluation.decisions.treatments import CHANCE, treatment_verdicts
from priortab.tasks import Classification, Regression, Survival

TASKS = [Regression(), Classification(("no", "yes")), Survival()]


def predictions(task, score, truth, rng):
    """Outcomes follow `truth`. Where that is `score`, the chances are right and the errors normal."""
    if task.is_continuous:
        return pd.DataFrame({"predicted": score, "observed": truth + rng.normal(size=len(score))})
    if task.classes:
        chance, is_yes = 1 / (1 + np.exp(-score)), rng.logistic(size=len(score)) < truth
        names = {"predicted": np.where(chance > 0.5, "yes", "no"), "observed": np.where(is_yes, "yes", "no")}
        return pd.DataFrame(names | {"probability_no": 1 - chance, "probability_yes": chance})
    time, end = rng.exponential(np.exp(-truth)), rng.exponential(1.5, len(score))
    table = pd.DataFrame({"predicted": score, "observed": np.minimum(time, end), "event": time <= end})
    return table.assign(horizon=1.0, survival_probability=np.exp(-np.exp(score)))


def screen(task, drugs, samples, splits):
    """Only treatment 0 is predicted. Each split shifts both the scores and the outcomes."""
    rng, (drug, sample) = np.random.default_rng(0), np.divmod(np.arange(drugs * samples), samples)
    score, shift = rng.normal(size=len(drug)), sample % splits - (splits - 1) / 2
    table = predictions(task, score + shift, 3 * score * (drug == 0) + shift, rng)
    return table.assign(treatment=drug, sample=sample, group=sample, split=sample % splits)


@pytest.mark.parametrize("task", TASKS)
def test_only_the_planted_treatment_is_predicted_and_intervals_cover_chance(task):
    found = treatment_verdicts(screen(task, 80, 90, 3), task)
    assert found.query("verdict == 'better'")["treatment"].tolist() == [0]
    chance = CHANCE[found["metric"][0]]
    assert ((found["low"] < chance) & (chance < found["high"]))[1:].mean() >= 0.94


@pytest.mark.parametrize("task", TASKS)
def test_the_score_is_the_usual_one_and_few_groups_give_no_verdict(task):
    table = screen(task, 1, 60, 1)
    if task.is_continuous:
        expected = table["observed"].corr(table["predicted"])
    elif task.classes:
        expected = roc_auc_score(table["observed"] == "yes", table["probability_yes"])
    else:
        expected = concordance_index_censored(table["event"], table["observed"], table["predicted"])[0]
    line = treatment_verdicts(table.assign(group=table["sample"] % 6), task).iloc[0]
    assert (line["value"], line["verdict"]) == (pytest.approx(expected), "too few")


@pytest.mark.parametrize("task", TASKS)
def test_a_right_model_makes_as_many_confident_mistakes_as_expected(task):
    rng = np.random.default_rng(0)
    score = 2 * rng.normal(size=100_000)
    table = predictions(task, score, score, rng)
    assert len(outcomes.mistakes(table, task)) == pytest.approx(
        outcomes.expected_mistakes(table, task), rel=0.15
    )
