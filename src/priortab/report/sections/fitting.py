"""What the fits cost, and the settings that they chose."""

from collections.abc import Iterator

import pandas as pd

from priortab.report.blocks import Block, Table
from priortab.report.results import Experiment


def blocks(experiment: Experiment) -> Iterator[Block]:
    fits = experiment.table("settings")
    by_model = fits[fits["prior"] != "shuffled"].groupby("model", sort=False)
    frame = pd.DataFrame(
        {
            "Fits": by_model.size(),
            "Median seconds": by_model["seconds"].median(),
            "Trials": by_model["trials"].sum(),
            "Trials passed over": by_model["passed_over"].sum(),
            "Settings in the first split": by_model["settings"].first(),
        }
    )
    note = (
        "Trials are counted over all splits; one that diverged or was too large is passed over. "
        f"Every fit is in {experiment.place.format('settings')}."
    )
    yield Table("fitting", "Cost and chosen settings", frame.reset_index(names="Model"), note, folded=True)
