import pytest

from planted_results import plant
from priortab.data.export import write_tsv
from priortab.report import answers

SURVIVAL = {"task": "survival", "target": {"time": "months", "event": "dead"}}
SCREEN = {"dataset": "screen", "task": "regression"}


@pytest.fixture
def planted(tmp_path):
    return lambda **entry: plant(tmp_path, {"study": entry}).experiments["study"]


def test_a_planted_signal_is_a_yes_with_the_winners_optimism(planted):
    study = planted(plan={"skill": {"plato": 1}})
    assert answers.headline(study).startswith("The best model, plato, predicts response better than a naive")
    predictable, best, prior, calls, genes = answers.answers(study)
    assert (predictable.short, best.short, prior.short) == ("Yes", "plato", "Yes, for plato")
    assert "against 0.500 for naive" in predictable.text
    assert f"difference +{study.scores()['plato'] - 0.5:.3f}, 95% interval +" in predictable.text
    assert "optimistic, because it was picked as the best of 2" in best.text
    assert genes.short == "GENE0, GENE1, GENE2"
    rows = study.predictions("plato")
    found = (rows["predicted"] == "yes")[rows["observed"] == "yes"].mean()
    assert calls.short.startswith(f"Sensitivity {found:.0%}, ")


def test_noise_is_not_shown_and_has_no_clear_winner(planted):
    study = planted()
    assert "does not clearly beat a naive guess" in answers.headline(study)
    assert [answer.short for answer in answers.answers(study)] == [
        "Unclear",
        "No clear winner",
        "Unclear",
        "Unclear",
    ]


def test_a_prior_that_its_shuffled_copy_matches_gets_no_credit(planted):
    study = planted(plan={"skill": {"plato": 1, "plato/shuffled": 1}})
    assert answers.predictable(study).short == "Yes"
    assert "could not be told from a shuffled copy" in answers.prior_helped(study).text


def test_beating_a_shuffled_prior_is_no_yes_for_a_model_that_does_not_beat_naive(planted):
    answer = answers.prior_helped(planted(plan={"skill": {"plato/shuffled": -1}}))
    assert (answer.short, answer.tone) == ("Only for plato, not clearly above naive", "plain")


def test_a_runner_up_that_beats_naive_is_named_when_the_best_does_not(planted):
    study = planted(plan={"skill": {"plato": 1, "ridge": 0.3}})
    assert "did beat naive" not in answers.predictable(study).text
    study.comparison.loc[study.comparison["model"] == "plato", "verdict"] = "unclear"
    assert "ridge did beat naive; among 2 models, that can be chance" in answers.predictable(study).text


def test_genes_that_few_fits_agree_on_are_not_named(planted, tmp_path):
    study = planted(plan={"skill": {"plato": 1}})
    write_tsv(study.table("importance").assign(stability=0.4), tmp_path / "experiments/study/importance.tsv")
    assert answers.top_genes(study).short == "None is stable"


def test_six_lines_are_too_few_however_good_the_score(planted):
    study = planted(**SCREEN, plan={"skill": {"plato": 1}, "samples": 6, "drugs": list("abcdefgh")})
    assert {answer.short for answer in answers.answers(study)} == {"Too few to judge"}
    assert "Too few samples were held out to judge: 6 samples" in answers.predictable(study).text
    assert "(6 samples)" in answers.headline(study)
    assert "95%" not in " ".join(answer.text for answer in answers.answers(study))


def test_one_split_gives_no_verdict(planted):
    study = planted(splits={"method": "hold_out", "folds": 1}, plan={"skill": {"plato": 1}})
    assert "One split gives no interval" in answers.predictable(study).text


def test_a_lower_error_is_the_better_one(planted):
    study = planted(task="regression", plan={"skill": {"ridge": 1, "plato": -1}})
    assert (answers.predictable(study).short, answers.best_model(study).short) == ("Yes", "ridge")
    assert answers.prior_helped(study).short == "No"


@pytest.mark.parametrize(("alone", "short"), [(0, "Yes"), (1, "Unclear")])
def test_omics_adds_only_what_the_covariates_lack(planted, alone, short):
    study = planted(**SURVIVAL, covariates=["age"], plan={"skill": {"ridge": 1, "covariates_only": alone}})
    assert answers.omics_added(study).short == short


@pytest.mark.parametrize(("alone", "warned"), [(1, True), (0, False)])
def test_a_batch_that_predicts_reaches_the_headline(planted, alone, warned):
    study = planted(batch="site", plan={"skill": {"ridge": 1, "batch_only": alone}})
    assert ("cannot be told apart" in answers.headline(study)) == warned
    assert (answers.predictable(study).short == "Yes") != warned
    assert ("splits.method: by_batch" in answers.batch_predicts(study).text) == warned


def test_a_run_of_naive_alone_claims_nothing(planted):
    study = planted(models=[])
    assert [answer.short for answer in answers.answers(study)] == ["Not tested"]
    assert answers.headline(study) == "Only the naive baseline was fitted to response."
