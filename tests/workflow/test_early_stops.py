"""A mistake stops the run before any job, and the message names the key and the remedy."""

import pytest

MISTAKES = {
    "unknown key": ({"experiments.status.modles": []}, "experiments.status", 'did you mean "models"?'),
    "unknown model": ({"experiments.level.models": ["xgbost"]}, "level.models", 'did you mean "xgboost"?'),
    "bad setting": ({"models.stabnet.epochs": 0}, "stabnet.epochs", "should be greater than 0"),
    "missing matrix": (
        {"datasets.tumours.matrices.expression.path": "tumors.csv"},
        "datasets.tumours.matrices.expression.path: tumors.csv does not exist",
        'did you mean "tumours.csv"?',
    ),
    "missing edges": ({"graphs.toy.edge_lists": ["gone.csv"]}, "graphs.toy.edge_lists", "correct the path"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_stops_the_run_before_any_job(unrun, mistake):
    changes, key, remedy = MISTAKES[mistake]
    unrun.configure(changes)
    console = unrun.run(status=1).console
    (line,) = (line for line in console.splitlines() if key in line)
    assert remedy in line
    assert "Traceback" not in console
    assert not (unrun / "results").exists()
    assert not (unrun / "logs").exists()
