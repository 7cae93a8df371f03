import numpy as np
import pytest

from cohorts import cohort_of
from priortab.config.splits import SplitsConfig
from priortab.data.splits import SplitGroups, draw_splits, load_splits, save_splits
from priortab.errors import InputError
from priortab.evaluation.design import split_cohort


def parts(split):
    return split.train, split.validation, split.test


def screen():
    """20 samples x 14 treatments: ten drugs, two second doses and two combinations."""
    treatment_drugs = np.vstack([np.eye(10), np.eye(10)[:2], np.eye(10)[2:4] + np.eye(10)[4:6]])
    group, treatment = np.divmod(np.arange(20 * 14), 14)
    return SplitGroups(group, np.zeros(len(group), int), treatment, treatment_drugs)


@pytest.mark.parametrize("method", ["cross_validation", "hold_out"])
@pytest.mark.parametrize("seed", range(10))
def test_a_group_never_straddles_a_split(method, seed):
    rng = np.random.default_rng(seed)
    design = SplitGroups(
        rng.integers(40, size=150), rng.integers(2, size=150), np.zeros(150, int), np.zeros((1, 0))
    )
    for split in draw_splits(design, SplitsConfig(method=method, seed=seed), 0):
        assert sorted(np.concatenate(parts(split))) == list(range(150))
        assert sum(len(set(design.group[rows])) for rows in parts(split)) == len(set(design.group))


def test_folds_are_stratified_and_test_each_row_once(tmp_path):
    stratum = (np.arange(100) < 10).astype(int)
    design = SplitGroups(np.arange(100), stratum, np.zeros(100, int), np.zeros((1, 0)))
    save_splits(draw_splits(design, SplitsConfig(), 0), 100, tmp_path / "splits")
    splits = load_splits(tmp_path / "splits")
    assert [stratum[split.test].sum() for split in splits] == [2] * 5
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(100))


def test_a_hold_out_is_60_20_20_of_the_samples():
    design = screen()
    for split in draw_splits(design, SplitsConfig(method="hold_out", folds=3), 0):
        assert [len(set(design.group[rows])) for rows in parts(split)] == [12, 4, 4]


@pytest.mark.parametrize("seed", range(5))
def test_a_drug_is_held_out_with_its_doses_and_combinations(seed):
    design, held_out = screen(), []
    for split in draw_splits(design, SplitsConfig(unit="treatments", seed=seed), 0):
        seen = design.treatment_drugs[design.treatment[np.r_[split.train, split.validation]]].any(axis=0)
        assert design.treatment_drugs[design.treatment[split.test]][:, ~seen].any(axis=1).all()
        held_out += np.flatnonzero(~seen).tolist()
    assert set(held_out) == set(range(10))


def test_doses_of_one_drug_on_one_sample_are_one_pair():
    design = screen()
    for split in draw_splits(design, SplitsConfig(unit="pairs"), 0):
        tested = np.isin(np.arange(280), split.test).reshape(20, 14)
        assert (tested[:, :2] == tested[:, 10:12]).all()
        assert len(set(design.group[split.train])) == 20


def test_a_batch_is_held_out_whole_and_its_patients_are_not_trained_on():
    rows = np.arange(30)
    design = SplitGroups(rows % 25, rows * 0, rows * 0, np.zeros((1, 0)), batch=rows // 10)
    splits = draw_splits(design, SplitsConfig(method="by_batch"), 0)
    assert splits[0].test.tolist() == list(range(10))
    assert sorted(np.r_[splits[0].train, splits[0].validation]) == list(range(10, 25))


def test_a_fold_with_too_few_events_is_refused():
    target = np.column_stack([np.arange(1, 51), np.arange(50) < 6])
    with pytest.raises(InputError, match=r"events among its .* \(the cohort has 6\); lower splits.folds"):
        split_cohort(cohort_of(np.zeros((50, 2)), target, "survival"), SplitsConfig(), "0")


def test_a_class_is_counted_in_groups_where_samples_repeat():
    target, group = (np.arange(50) < 8).astype(int), (np.arange(50) // 4).astype(str)
    with pytest.raises(InputError, match='class "b" has 2 groups'):
        split_cohort(cohort_of(np.zeros((50, 2)), target, "classification", group=group), SplitsConfig(), "0")


@pytest.mark.parametrize("seed", range(5))
def test_the_validation_rows_get_an_event_where_each_shares_its_group_with_censored_rows(seed):
    rows = np.arange(36)
    target = np.column_stack([rows + 1, (rows % 2 == 0) & (rows < 14)])
    cohort = cohort_of(np.zeros((36, 2)), target, "survival", group=rows // 2)
    (split,) = split_cohort(cohort, SplitsConfig(seed=seed, validation=0.1), "final")
    assert target[split.validation, 1].any()
