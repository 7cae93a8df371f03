"""Which end of a screen's outcome is the better response."""

from priortab.config.datasets import AnyDataset, FilesDataset
from priortab.config.outcomes import CohortConfig
from priortab.errors import InputError
from priortab.io.roles import lower_is_better


def is_lower_better(dataset: AnyDataset, experiment: CohortConfig) -> bool:
    """Test whether the best treatment is the one with the lowest value, as it is in all the public screens."""
    if dataset.lower_is_better is not None:
        return dataset.lower_is_better
    if not (
        isinstance(dataset, FilesDataset) and dataset.has_treatments and experiment.task_type.is_continuous
    ):
        return True
    target = experiment.target_columns[0]
    if (is_lower := lower_is_better(target)) is None:
        raise InputError(
            f'cannot tell whether a lower "{target}" is a better response; set the dataset\'s '
            "`lower_is_better: true` (as for IC50 or viability) or `lower_is_better: false` (as for inhibition)"
        )
    return is_lower
