"""What earlier studies add: the cohort alone, the references alone, and both."""

import re
from collections.abc import Iterator

import pandas as pd

from priortab.report import words
from priortab.report.blocks import Block, Table
from priortab.report.results import Experiment
from priortab.report.sections.published import learned_references
from priortab.report.sections.scores import means_and_stds


def blocks(experiment: Experiment) -> Iterator[Block]:
    if not (model := experiment.referencing_model):
        return
    about = experiment.references[["name", "kind", "samples", "features"]]
    about = about[about["name"].isin(learned_references(experiment))]
    rows = {model: "The cohort and the references", f"{model}_cohort_alone": "The cohort alone"}
    rows[f"{model}_references_alone"] = "The references alone"
    rows |= {f"{model}_shuffled_{name}": f"Both, with the genes of {name} shuffled" for name in about["name"]}
    lines = [experiment.versus(model, name) for name in rows]
    frame = {
        "Learned from": list(rows.values()),
        words.metric_title(experiment.metric): means_and_stds(experiment, experiment.metric, list(rows)),
        "Both, less this": [None if line is None else words.gap(line) for line in lines],
        "Both are": [words.verdict(experiment, line) for line in lines],
    }
    note = "With the references alone, the cohort's training rows only set the scale of the predictions."
    yield Table("references", f"{model} with and without earlier studies", pd.DataFrame(frame), note)

    fits = experiment.table("settings").query("model == @model and prior != 'shuffled'")["settings"]
    trust = [
        fits.str.extract(rf"reference:{re.escape(name)}=(\S+)")[0].astype(float).mean()
        for name in about["name"]
    ]
    frame = about.assign(trust=trust).rename(columns={"name": "reference", "features": "features covered"})
    note = "Trust is the reference's share of the model, from 0 to 1, as the training rows decided it."
    yield Table("reference_sources", "The references", frame.rename(columns=str.capitalize), note)
