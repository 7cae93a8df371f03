"""The tables that follow from an experiment's held-out predictions."""

from typing import Any

import numpy as np
import pandas as pd

from priortab.config.decisions import DecisionsConfig
from priortab.data.cohort import Cohort
from priortab.data.splits import Split
from priortab.evaluation.decisions.rule import RuleMaker
from priortab.evaluation.decisions.tables import decision_tables
from priortab.evaluation.fits import Fit
from priortab.evaluation.scoring import Scorer, settings_table


def score_fits(
    cohort: Cohort, fits: list[Fit], splits: list[Split], settings: dict[str, Any]
) -> dict[str, pd.DataFrame]:
    """By the names of their files. `settings` are a Plan's `score_settings`."""
    scorer, maker = Scorer(cohort, fits), RuleMaker(cohort, DecisionsConfig(**settings["decisions"]))
    train = {split.number: np.union1d(split.train, split.validation) for split in splits}
    rules = [
        maker.of_fit(fit, train[fit.split], fits, fit.model not in settings["ranks_only"]) for fit in fits
    ]
    predictions = scorer.predictions(maker.config.lower_is_better, rules)
    tables = {"metrics": scorer.metrics(), "predictions": predictions, "treatments": scorer.treatments()}
    tables["settings"] = settings_table(fits)
    return tables | decision_tables(cohort, maker, fits, rules, predictions)
