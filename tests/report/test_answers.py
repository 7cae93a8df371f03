import pytest

from planted_results import plant
from priortab.report import answers, gains, signal

SURVIVAL = {"task": "survival", "target": {"time": "months", "event": "dead"}}
SCREEN = {"dataset": "screen", "task": "regression"}


@pytest.fixture
def planted(tmp_path):
    return lambda **entry: plant(tmp_path, {"study": entry}).experiments["study"]


def test_a_planted_signal_is_a_yes_with_its_interval(planted):
    study = planted(models=["plato", "xgboost"], plan={"skill": {"plato": 1}})
    assert signal.headline(study).startswith("The plato model predicts response better than a naive")
    predictable, best, prior, calls, genes, _, panel = answers.answers(study)
    assert (predictable.short, best.short, prior.short) == ("Yes", "plato", "Yes, for plato")
    assert (
        f"AUROC {study.summary['score']:.3f} (95% interval {study.summary['low']:.3f} to" in predictable.text
    )
    assert "against 0.500 for naive" in predictable.text
    assert "permutation test, p = 0.001" in predictable.text
    assert genes.short == "GENE0, GENE1, GENE2"
    assert "GENE0 (higher)" in genes.text
    assert "higher where response is yes" in genes.text
    assert panel.short.startswith("5 genes: AUROC 0.9")
    rows = study.predictions("plato")
    found = (rows["predicted"] == "yes")[rows["observed"] == "yes"].mean()
    assert calls.short.startswith(f"Sensitivity {found:.0%}, ")


def test_noise_is_not_shown_and_no_model_is_recommended(planted):
    study = planted()
    assert "not shown that response can be predicted" in signal.headline(study)
    assert "samples in all might settle it, where there are 200" in signal.predictable(study).text
    assert [answer.short for answer in answers.answers(study)] == [
        "Unclear",
        "None is recommended",
        "Unclear",
        "Unclear",
        "Unclear",
    ]


def test_a_prior_that_its_shuffled_copy_matches_gets_no_credit(planted):
    study = planted(models=["plato"], plan={"skill": {"plato": 1, "plato/shuffled": 1}})
    assert signal.predictable(study).short == "Yes"
    assert "did not clearly differ from one with a shuffled prior" in gains.prior_helped(study).text


def test_beating_a_shuffled_prior_is_no_yes_for_a_model_that_does_not_beat_naive(planted):
    answer = gains.prior_helped(planted(plan={"skill": {"plato/shuffled": -1}}))
    assert (answer.short, answer.tone) == ("Only for plato, not clearly above naive", "plain")


@pytest.mark.parametrize(
    ("models", "lead"),
    [
        (["plato", "ridge", "joint", "ensemble"], "ensemble"),
        (["plato", "ridge", "joint"], "joint"),
        (["plato", "ridge"], "ridge"),
        (["xgboost", "plato"], "xgboost"),
    ],
)
def test_the_headline_does_not_go_to_the_highest_score(planted, models, lead):
    study = planted(models=models, plan={"skill": {"plato": 1, lead: 0.1}})
    assert study.best == lead
    assert f"It clearly beats {lead}, which keeps the headline" in gains.best_model(study).text


def test_a_signal_that_the_model_misses_is_not_passed_off_as_a_prediction(planted):
    study = planted(plan={"skill": {"plato": 1}})
    assert "ridge model may do little better than a guess" in signal.headline(study)
    assert "do not rely on it yet. plato did beat naive" in signal.predictable(study).text


def test_a_signal_that_no_model_uses_is_too_weak(planted):
    study = planted(models=["ridge"], plan={"skill": {"ridge": -0.05}, "has_signal": True})
    assert signal.predictable(study).short == "Yes, but too weakly to use"


@pytest.mark.parametrize(("without", "short"), [(0, "Yes, for joint"), (5, "Too little to matter")])
def test_a_prior_must_beat_none_as_well_as_its_shuffled_copy(planted, without, short):
    answer = gains.prior_helped(
        planted(models=["joint"], plan={"skill": {"joint": 5, "joint_no_prior": without}})
    )
    assert answer.short == short
    assert ("Any gain in AUROC is at most 0.0" in answer.text) == bool(without)


def test_six_lines_are_too_few_however_good_the_score(planted):
    study = planted(**SCREEN, plan={"skill": {"plato": 1}, "samples": 6, "drugs": list("abcdefgh")})
    assert {answer.short for answer in answers.answers(study)} == {"Too few to judge"}
    assert "Too few samples were held out to judge: 6 samples" in signal.predictable(study).text
    assert "(6 samples)" in signal.headline(study)
    assert "95%" not in " ".join(answer.text for answer in answers.answers(study))


def test_one_split_gives_no_verdict(planted):
    study = planted(splits={"method": "hold_out", "folds": 1}, plan={"skill": {"plato": 1}})
    assert "One split gives no interval" in signal.predictable(study).text


def test_a_lower_error_is_the_better_one(planted):
    study = planted(task="regression", plan={"skill": {"ridge": 1, "plato": -1}})
    assert (signal.predictable(study).short, gains.best_model(study).short) == ("Yes", "ridge")
    assert gains.prior_helped(study).short == "No"


@pytest.mark.parametrize(("has_signal", "short"), [(True, "Yes"), (False, "Unclear")])
def test_a_lead_over_the_covariates_is_credited_to_omics_only_if_they_hold_a_signal(
    planted, has_signal, short
):
    study = planted(**SURVIVAL, covariates=["age"], plan={"skill": {"ridge": 1}, "has_signal": has_signal})
    assert signal.omics_added(study).short == short
    assert ("ridge" in study.proven) == has_signal


def test_a_yes_for_the_omics_is_not_taken_back_by_its_first_sentence(planted):
    study = planted(**SURVIVAL, covariates=["age"], plan={"skill": {"ridge": 1}})
    study.comparison.loc[study.comparison["against"] == "covariates_only", "verdict"] = "unclear"
    (omics,) = [answer for answer in answers.answers(study) if answer.question.startswith("Does omics add")]
    assert (omics.short, omics.tone) == ("Yes", "plain")
    assert omics.lead.startswith("The omics hold information that the covariates lack")


@pytest.mark.parametrize(("alone", "warned"), [(1, True), (0, False)])
def test_a_batch_that_predicts_reaches_the_headline(planted, alone, warned):
    study = planted(batch="site", plan={"skill": {"ridge": 1, "batch_only": alone}})
    assert ("cannot be told apart" in signal.headline(study)) == warned
    assert (signal.predictable(study).short == "Yes") != warned
    assert ("splits.method: by_batch" in signal.batch_predicts(study).text) == warned


def test_a_run_of_naive_alone_claims_nothing(planted):
    study = planted(models=[])
    assert [answer.short for answer in answers.answers(study)] == ["Not tested", "Unclear", "Unclear"]
    assert signal.headline(study) == "Only the naive baseline was fitted to response."
