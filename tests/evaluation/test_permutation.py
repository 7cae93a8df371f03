"""The test for signal finds what was planted, and is not fooled by groups, batches or covariates."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from cohorts import cohort_of
from planted import outcome
from priortab.evaluation import permutation, samples
from priortab.evaluation.permutation import combined_p_value, signal_p_value
from priortab.evaluation.samples import Samples

TASKS = ["classification", "regression", "survival"]


@pytest.fixture(autouse=True)
def fewer_permutations(monkeypatch):
    monkeypatch.setattr(permutation, "PERMUTATIONS", 199)


def p_value(matrix, effect, task, rng, beyond=(False, False), **columns):
    cohort = cohort_of(matrix, outcome(task, effect, 2, rng), task, **columns)
    return signal_p_value(Samples.of(cohort), *beyond)


def share_found(study, runs=40):
    return np.mean([study(np.random.default_rng(seed)) <= 0.05 for seed in range(runs)])


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("effect", [0, 2])
def test_one_gene_in_three_hundred_is_found_and_noise_is_not(task, effect):
    def study(rng):
        matrix = rng.normal(size=(80, 300))
        return p_value(matrix, effect * matrix[:, 0], task, rng)

    assert share_found(study, 10) == 1 if effect else share_found(study) <= 0.15


@pytest.mark.parametrize("grouped", [True, False])
def test_a_patients_replicates_count_once_however_many_they_are(grouped):
    def study(rng):
        patient = np.repeat(np.arange(20), np.arange(2, 22))
        matrix = rng.normal(size=(20, 100))[patient] + rng.normal(size=(len(patient), 100))
        columns = {"group": patient} if grouped else {}
        return signal_p_value(Samples.of(cohort_of(matrix, rng.normal(size=20)[patient], **columns)))

    assert share_found(study) <= 0.15 if grouped else share_found(study, 5) == 1


@pytest.mark.parametrize("shift", [0, 1])
def test_pairs_are_compared_within_each_patient(shift):
    def study(rng):
        patient, is_tumour = np.divmod(np.arange(40), 2)
        matrix = 10 * rng.normal(size=(20, 100))[patient] + rng.normal(size=(40, 100))
        matrix[:, :20] += shift * is_tumour[:, None]
        return signal_p_value(Samples.of(cohort_of(matrix, is_tumour, "classification", group=patient)))

    assert share_found(study, 10) == 1 if shift else share_found(study) <= 0.15


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("known", ["batch", "covariate:age"])
def test_what_batch_or_a_covariate_explains_is_no_signal_beyond_it(task, known):
    def study(rng, beyond=True, own=0):
        cause = rng.integers(3, size=120) - 1 if known == "batch" else rng.normal(size=120)
        hidden = rng.normal(size=120)
        matrix = np.outer(cause, rng.normal(size=50)) + np.outer(hidden, rng.normal(size=50))
        matrix += rng.normal(size=matrix.shape)
        beyond = beyond and known == "batch", beyond and known != "batch"
        return p_value(matrix, 1.5 * cause + own * hidden, task, rng, beyond, **{known: cause})

    assert share_found(study) <= 0.15
    assert share_found(lambda rng: study(rng, beyond=False), 3) == 1
    assert share_found(lambda rng: study(rng, own=1), 3) == 1


def test_a_strong_curved_covariate_misleads_no_large_cohort():
    def study(rng):
        age = rng.normal(size=3000)
        matrix = np.c_[age, age**2] @ rng.normal(size=(2, 10)) + rng.normal(size=(3000, 10))
        return p_value(
            matrix, 2 * age + age**2, "classification", rng, (False, True), **{"covariate:age": age}
        )

    assert share_found(study, 12) <= 0.25


def test_covariates_alone_make_an_outcome_predictable():
    rng = np.random.default_rng(0)
    age = rng.normal(size=60)
    assert p_value(rng.normal(size=(60, 500)), age, "regression", rng, **{"covariate:age": age}) <= 0.025


def test_batches_that_are_the_classes_leave_nothing_to_test():
    label = np.arange(40) % 2
    cohort = cohort_of(
        np.random.default_rng(0).normal(size=(40, 9)) + label[:, None], label, "classification", batch=label
    )
    assert signal_p_value(Samples.of(cohort), beyond_batch=True) == 1


@pytest.mark.parametrize("effect", [0, 1])
def test_a_screen_is_not_predicted_by_its_drugs_potency(effect):
    def study(rng):
        matrix = rng.normal(size=(40, 30))
        cohort = cohort_of(matrix, np.zeros(40))
        sample, drug = np.divmod(rng.choice(40 * 20, 600, replace=False), 20)
        target = drug + rng.normal(size=40)[sample] + 3 * effect * matrix[sample, 0] + rng.normal(size=600)
        table = cohort.table.iloc[sample].assign(target=target, treatment=drug.astype(str))
        treatments = {str(each): [str(each)] for each in range(20)}
        return signal_p_value(Samples.of(replace(cohort, table=table, treatments=treatments)))

    assert share_found(study, 5) == 1 if effect else share_found(study) <= 0.15


def test_a_large_sparse_cohort_is_sampled_with_its_pairs_whole(monkeypatch):
    monkeypatch.setattr(samples, "MAX_SIDE", 60)
    patient, is_tumour = np.divmod(np.arange(400), 2)
    matrix = np.random.default_rng(0).poisson(1 + is_tumour[:, None] * (np.arange(80) < 10))
    cohort = cohort_of(matrix, is_tumour, "classification", group=patient)
    drawn = Samples.of(replace(cohort, matrix=sparse.csr_array(cohort.matrix)))
    assert np.bincount(drawn.group).tolist() == [2] * 30
    assert signal_p_value(drawn) == 1 / 200


def test_constant_features_hold_no_signal():
    assert signal_p_value(Samples.of(cohort_of(np.ones((30, 4)), np.arange(30.0)))) == 1


def test_combining_statistics_keeps_the_p_values_uniform():
    statistics = np.random.default_rng(0).normal(size=(100, 3))
    found = np.array([combined_p_value(np.roll(statistics, -draw, axis=0)) for draw in range(100)])
    assert np.sort(found) == pytest.approx(np.arange(1, 101) / 100, abs=0.011)
