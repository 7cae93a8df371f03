"""Where a results folder's figures come from, in a few sentences."""

import json
from collections import defaultdict
from collections.abc import Iterator

from priortab.data.export import read_tsv
from priortab.report.blocks import Text
from priortab.report.results import Results
from priortab.report.words import counted, joined


def provenance(results: Results) -> Iterator[Text]:
    if records := sorted(results.root.glob("runs/*/run.json")):
        record = json.loads(records[-1].read_bytes())
        hardware = record["hardware"]
        yield Text(
            f"The last run was on {counted(hardware['cores'], 'core')} ({hardware['processor']}) with "
            f"{hardware['memory_gb']:.0f} GB and {joined(hardware['gpus']) or 'no GPU'}."
        )
    if (path := results.root / "sources.tsv").is_file():
        sources = read_tsv(path, text=("source", "version"))
        if replaced := sources["source"][sources["version"] == "given in the config"].tolist():
            yield Text(f"Other files stood in for the catalogue's downloads of {joined(replaced)}.")
    alike = defaultdict(list)
    for each in results.all:
        for model, settings in each.protocol["settings"].items():
            alike[f"{model} had " + ", ".join(f"{key} {value}" for key, value in settings.items())].append(
                each.name
            )
    for clause, names in alike.items():
        yield Text(f"In {joined(names)}, {clause}.")
