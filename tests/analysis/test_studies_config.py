"""Which studies a config may ask for, and the jobs that they become."""

import numpy as np
import pytest

from priortab.data.splits import Split
from priortab.errors import InputError
from priortab.models.ablated import NETWORKS
from priortab.models.base import Model
from priortab.models.registry import MODELS
from priortab.stages.inputs import part_splits
from priortab.stages.loading import load_settings
from priortab.stages.plan import Job
from priortab.stages.registry import arguments, experiment_tables
from priortab.stages.stage import STAGES
from priortab.stages.values import resolve

DATASETS = {
    "simulated": {"reader": "simulation"},
    "noiseless": {"reader": "simulation", "noise": 0},
    "table": {"reader": "tabular", "path": "table.csv"},
}
SWEEP = {"sweep": {"separation": [0.5]}}


def plan_of(studies, **keys):
    experiment = {"dataset": "simulated", "task": "classification", "target": "label", "studies": studies}
    settings = load_settings({"datasets": DATASETS, "experiments": {"mine": experiment | keys}})
    assert settings.variants["mine"]
    return Job(settings, "mine")


def parts(plan, study):
    return [file.path.split(f"/{study}/")[1] for file in plan.ablation_parts(study)]


@pytest.mark.parametrize(
    ("studies", "keys", "message"),
    [
        ({"removals": True}, {}, 'unknown key "removals"; did you mean "removal"'),
        ({"umap": {"neighbors": 5}}, {}, 'did you mean "neighbours"'),
        ({"sweep": True}, {}, "nothing is varied"),
        ({"removal": {"remove": [2.5]}}, {}, "neither a number of features nor a share"),
        ({"removal": {"models": ["stabnt"]}}, {}, 'removal.models: "stabnt" is not defined'),
        ({"removal": {"models": ["naive"]}}, {}, '"naive" gives no importances'),
        (
            {"removal": {"models": ["ridge"]}},
            {"settings": {"ridge": {"train_share": 0.5}}},
            "does not see all",
        ),
        (SWEEP, {"dataset": "table"}, "use a dataset with reader: simulation"),
        (SWEEP, {"dataset": "noiseless"}, "raise datasets.noiseless.noise"),
        (SWEEP, {"task": "regression"}, "set task: classification"),
        (SWEEP, {"mask": "go", "models": ["stabnet"]}, "need mask: random or mask: walks"),
        (
            {"sweep": {"noise": [5], "epochs": [5]}},
            {"models": ["xgboost"]},
            "none of its models trains by epochs",
        ),
        ({"umap": True}, {"models": ["xgboost"]}, '"xgboost" has no hidden layer'),
        ({"top_walk": True}, {"mask": "random"}, "is not stabnet with mask: walks"),
    ],
)
def test_unknown_keys_and_unsuitable_pairings_are_refused(studies, keys, message):
    with pytest.raises(InputError, match=message):
        plan_of(studies, **keys)


def test_only_studies_that_are_switched_on_have_tables():
    tables = experiment_tables(plan_of({"umap": True, "removal": False, "sweep": None}))
    paths = [file.path for name, file in tables.items() if name.startswith("studies/")]
    assert paths == ["results/experiments/mine/studies/umap.tsv"]


def test_default_models_are_the_papers_or_else_the_first_that_suits():
    studies = {"removal": True, "umap": True, "sweep": {"epochs": [5]}}
    usual = plan_of(studies, models=["mlp", "ridge", "xgboost", "stabnet"])
    assert parts(usual, "removal") == ["stabnet/0", "xgboost/0"]
    assert parts(usual, "umap") == parts(usual, "sweep") == ["stabnet/0"]
    other = plan_of(studies, models=["ridge", "mlp"])
    assert (parts(other, "removal"), parts(other, "umap")) == (["ridge/0"], ["mlp/0"])


@pytest.mark.parametrize(("job_per_split", "expected"), [(False, ["0", "1"]), (True, ["0.0", "0.1", "1.0"])])
def test_jobs_cover_each_of_the_first_splits_once(job_per_split, expected):
    plan = plan_of(
        {"top_walk": {"splits": 3}}, splits={"folds": 2, "repeats": 3}, job_per_split=job_per_split
    )
    assert parts(plan, "top_walk") == [f"stabnet/{part}" for part in expected]
    covered = []
    for part in expected:
        saved = [Split(2 * int(part[0]) + fold, *np.arange(3)[:, None]) for fold in range(2)]
        wanted = part_splits(plan.at(study="top_walk", variant="stabnet", part=part))
        covered += [split.number for split in resolve(wanted, lambda file, saved=saved: saved, {})]
    assert covered == [0, 1, 2]


def test_only_networks_are_swept_over_epochs():
    plan = plan_of({"sweep": {"noise": [5], "epochs": [5]}})
    jobs = [plan.at(study="sweep", variant=name, part="0") for name in ("stabnet", "xgboost")]
    assert [arguments(STAGES["ablate"], job)["config"].epochs for job in jobs] == [[5], []]


def test_the_list_of_networks_is_that_of_the_models_with_a_representation():
    transferred = {name for name, entry in MODELS.items() if entry.pretrained}
    assert set(NETWORKS) | transferred == {
        name for name, entry in MODELS.items() if entry.load().represent is not Model.represent
    }
