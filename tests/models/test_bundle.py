from priortab.models.bundle import join_bundles


def test_an_ensemble_remembers_the_cohort_that_a_transferred_member_started_from(tmp_path):
    for name, part in {"frozen": "source", "ridge": ""}.items():
        (tmp_path / name / "members" / name / part).mkdir(parents=True)
        (tmp_path / name / "training").mkdir()
        (tmp_path / name / "training" / "about.json").write_text(name)
        (tmp_path / name / "bundle.json").write_text("{}")
    weights = {"frozen": 0.5, "ridge": 0.5}
    join_bundles([str(tmp_path / name) for name in weights], weights, tmp_path / "ensemble")
    assert (tmp_path / "ensemble" / "training" / "about.json").read_text() == "frozen"
