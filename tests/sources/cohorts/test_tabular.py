from sklearn.feature_selection import f_classif

from data.small_files import frame, write
from priortab.config.datasets import parse_dataset
from priortab.sources.cohorts.registry import build_dataset


def test_a_benchmark_table_keeps_repeated_rows_and_its_label_out_of_the_features(tmp_path):
    path = write(tmp_path, "pol.csv", "f5,id,binaryClass\n-9,100,P\n-9,100,P\n0.5,3,N\n")
    dataset = build_dataset(parse_dataset({"reader": "tabular", "path": str(path)}), {}, None)
    assert frame(dataset).to_dict("list") == {"f5": [-9, -9, 0.5], "id": [100, 100, 3]}
    assert dataset.samples["label"].tolist() == ["P", "P", "N"]
    assert set(dataset.features["gene"]) == {""}


def test_the_simulation_marks_the_features_that_carry_its_classes():
    config = parse_dataset({"reader": "simulation", "informative": 6, "noise": 20, "separation": 3})
    dataset = build_dataset(config, {}, None)
    scores, informative = (
        f_classif(dataset.matrix, dataset.samples["label"])[0],
        dataset.features["informative"],
    )
    assert informative.sum() == 6
    assert scores[informative].min() > scores[~informative].max()
