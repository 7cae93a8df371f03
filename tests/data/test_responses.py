import pytest

from data.small_files import noted, read_texts
from priortab.config.experiments import ExperimentConfig
from priortab.data.outcomes import labelled_rows
from priortab.errors import InputError
from priortab.io.account import ProcessingLog
from priortab.io.responses import drugs_of

SCREEN = [["S1", "5-FU", 0.5], ["S1", "Erlotinib", 2], ["S2", "5-FU", -1.5]]


@pytest.mark.parametrize(
    "table",
    [
        "sample,drug,auc\nS1,5-FU,0.5\nS1,Erlotinib,2\nS2,5-FU,-1.5\nS9,5-FU,1\n",
        "Compound;Cell line;AUC\n5-FU;S1;0,5\nErlotinib;S1;2\n5-FU;S2;-1,5\nErlotinib;S2;NA\n",
        "sample,drug,replicate,auc\nS1,5-FU,1,0.25\nS1,5-fu,2,0.75\nS1,Erlotinib,1,2\nS2,5-FU,1,-1.5\n",
        "sample,5-FU,Erlotinib\nS1,0.5,2\nS2,-1.5,\n",
        "sample,5-FU,5-FU,Erlotinib\nS1,0,1,2\nS2,-1.5,NA,NA\n",
        "drug,S1,S2\n5-FU,0.5,-1.5\nErlotinib,2,NA\n",
    ],
    ids=["long", "european", "replicate rows", "wide", "replicate columns", "samples in columns"],
)
def test_long_and_wide_screens_give_the_mean_for_each_pair(tmp_path, table):
    dataset = read_texts(tmp_path, responses=table)
    config = ExperimentConfig(dataset="screen", task="regression", target=dataset.responses.columns[-1])
    rows, _ = labelled_rows(dataset, config, "screen.csv", ProcessingLog())
    assert rows[["sample", "treatment", "target"]].to_numpy().tolist() == SCREEN
    assert noted(dataset, "dropped", "no response") == (1, "007")


def test_calls_become_ones_and_zeros(tmp_path):
    dataset = read_texts(tmp_path, responses="sample,drug,call\nS1,a,Sensitive\nS1,b,resistant\nS2,a,\n")
    assert dataset.responses["call"].tolist() == [1, 0]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (
            "sample,drug,dose,viability\nS1,a,1,90\nS1,a,10,20\n",
            "responses to different doses are not replicates",
        ),
        ("sample,drug,ic50\nS1,a,>10\nS2,a,2\n", 'column "ic50", line 2: ">10" is not a number'),
        ("sample,what,auc\nS1,a,1\nS1,b,2\n", "set `treatment_column` to one of what, auc"),
        ("sample,drug,auc\nS1,a,1\n,b,2\nS2,a,1\n,b,2\n", "is empty; fill them in on every row"),
    ],
)
def test_a_screen_that_could_be_misread_is_refused(tmp_path, table, message):
    with pytest.raises(InputError, match=message):
        read_texts(tmp_path, responses=table)


@pytest.mark.parametrize(
    ("treatment", "drugs"),
    [("a + b + c", ["a", "b", "c"]), ("a+b", ["a", "b"]), ("(+)-JQ1", ["(+)-JQ1"]), ("NAD+", ["NAD+"])],
)
def test_only_a_plus_between_drugs_makes_a_combination(treatment, drugs):
    assert drugs_of(treatment) == drugs


def labelled(folder, responses, **experiment):
    config = ExperimentConfig(dataset="screen", **experiment)
    return labelled_rows(read_texts(folder, responses=responses), config, "screen.csv", ProcessingLog())


def test_replicate_calls_go_by_their_majority_and_a_tie_is_left_out(tmp_path):
    screen = "sample,drug,call\nS1,a,yes\nS1,a,yes\nS1,a,no\nS1,b,no\nS2,a,yes\nS2,a,no\nS2,b,yes\n"
    table, classes = labelled(tmp_path, screen, task="classification", target="call")
    assert classes == ("no", "yes")
    rows = table[["sample", "treatment", "target"]].to_numpy().tolist()
    assert rows == [["S1", "a", 1], ["S1", "b", 0], ["S2", "b", 1]]


def test_replicates_of_numbered_classes_are_not_averaged_into_another_class(tmp_path):
    screen = "sample,drug,grade\nS1,a,1\nS1,a,3\nS1,b,2\nS2,a,3\nS2,a,3\nS2,a,1\nS2,b,1\n"
    table, classes = labelled(tmp_path, screen, task="classification", target="grade")
    assert classes == ("1", "2", "3")
    rows = table[["sample", "treatment", "target"]].to_numpy().tolist()
    assert rows == [["S1", "b", 1], ["S2", "a", 2], ["S2", "b", 0]]


def test_each_replicate_keeps_its_own_survival_time_and_status(tmp_path):
    screen = "sample,drug,days,status\nS1,a,10,dead\nS1,a,50,dead\nS1,a,90,\nS2,a,20,dead\nS2,a,40,Alive\n"
    table, _ = labelled(tmp_path, screen, task="survival", target={"time": "days", "event": "status"})
    rows = table[["group", "target", "event"]].to_numpy().tolist()
    assert rows == [["S1", 10, 1], ["S1", 50, 1], ["S2", 20, 1], ["S2", 40, 0]]
