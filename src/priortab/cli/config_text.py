"""A config as short, commented YAML."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

HEADER = "# Written by `priortab init`. Paths are relative to the folder in which you run priortab."
# By the path of the key, with * for a name.
COMMENTS = {
    "datasets.*.matrices.*.scale": "counts, linear (TPM), intensity (proteomics), log, cell_counts, mutations or as_is",
    "datasets.*.matrices.*.identifiers": "this matrix's features are of another kind than the dataset's",
    "datasets.*.identifiers": "hgnc: human genes; mouse; as_is: the names in your own network; none: not genes",
    "datasets.*.lower_is_better": "true for IC50, AUC or viability; false for inhibition or activity area",
    "experiments.*.task": "classification, regression or survival",
    "experiments.*.event_value": "the status that means that the event happened; any other is censored",
    "experiments.*.follow_up": "the time of censored samples that have none in the target",
    "experiments.*.classes": "samples with any other label are left out",
    "experiments.*.transform": "scores and predictions are on this scale",
    "experiments.*.group": "samples that share this value never straddle a split",
}
OPTIONAL = {
    "group": "group: patient  # keeps one patient's samples on one side of each split",
    "keep": "keep: {arm: [A, B]}  # uses only the rows with these values",
    "batch": "batch: site  # adds a baseline that knows only the batch",
    "covariates": "covariates: [age, stage]  # further columns to predict from",
    "ordered": "ordered: {grade: [low, medium, high]}  # covariates whose levels have an order",
    "references": "references: [NAME]  # published signatures to beat and learn from; see `priortab published`",
    "models": "models: [stabnet, ridge]  # fewer models, for a quicker run",
}
OWN_PRIORS = """\
    # With your own network and gene sets, remove the # from every line below.
    # graph: own
    # mask: own
    # enrichment: [own]
# graphs: {own: {identifiers: as_is, edge_lists: [network.tsv]}}
# gene_sets: {own: {identifiers: as_is, path: gene_sets.gmt}}"""


def config_text(config: dict[str, Any]) -> str:
    """Write a config with one dataset and one experiment. Comments hold nothing from the user's files."""
    (experiment,) = config["experiments"].values()
    lines = [HEADER]
    for section in sorted(config, key=lambda section: section == "experiments"):
        lines += _lines({section: config[section]}, ())
    lines += [f"    # {line}" for key, line in OPTIONAL.items() if key not in experiment]
    if all(dataset["identifiers"] == "as_is" for dataset in config["datasets"].values()):
        lines.append(OWN_PRIORS)
    return "\n".join(lines) + "\n"


def _lines(mapping: dict[str, Any], parents: tuple[str, ...]) -> Iterator[str]:
    for key, value in mapping.items():
        start, path = f"{'  ' * len(parents)}{_inline(key)}:", (*parents, key)
        if isinstance(value, dict) and value:
            yield start
            yield from _lines(value, path)
        else:
            comment = COMMENTS.get(re.sub(r"(\w+)\.[^.]+\.", r"\1.*.", ".".join(path)))
            yield f"{start} {_inline(value)}" + (f"  # {comment}" if comment else "")


def _inline(value: Any) -> str:
    """Write a value on one line, quoted wherever YAML would read it as something else."""
    style = '"' if isinstance(value, str) and not value.isprintable() else None
    text = yaml.safe_dump(
        [value], default_flow_style=True, default_style=style, allow_unicode=True, width=10**9
    )
    return text.strip()[1:-1]
