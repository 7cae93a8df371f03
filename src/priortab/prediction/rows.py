"""A new cohort's rows, aligned with a model, checked and ready to be scored."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from priortab.config.predictions import PredictOptions
from priortab.config.training import TrainingConfig
from priortab.data.cohort import treatment_drug_matrix
from priortab.data.profiles import blocks
from priortab.data.rows import Rows
from priortab.errors import InputError, listing
from priortab.findings import Finding, enforce
from priortab.io.columns import optional_column
from priortab.models.bundle import Bundle
from priortab.prediction.alignment import Aligned
from priortab.prediction.cohort import NewCohort
from priortab.prediction.covariates import read_covariates
from priortab.prediction.external import Labelled
from priortab.prediction.fingerprints import patients_of
from priortab.prediction.guards import align_and_check
from priortab.prediction.labels import label_config, read_labels, row_table
from priortab.prediction.overlap import find_overlap, with_published
from priortab.prediction.ranks import Ranked
from priortab.prediction.training import TrainingMetadata


@dataclass(frozen=True, eq=False)
class NewRows:
    """A row is a sample or, in a screen, a sample under one treatment. Arrays are of the scored rows alone."""

    bundle: Bundle
    config: TrainingConfig
    modalities: list[Aligned]
    # Every row's `sample`, its `position` in the cohort, `group`, `coverage`, `unusual`, `is_scored` and
    # `in_training`, and where they apply `treatment`, `batch`, `observed` and `event`.
    table: pd.DataFrame
    covariates: pd.DataFrame

    @classmethod
    def of(
        cls, cohort: NewCohort, bundle: Bundle, training: TrainingMetadata, options: PredictOptions
    ) -> "NewRows":
        """Align and check a cohort, and stop if a finding calls for it."""
        config, account = label_config(training.config, options.target), cohort.account
        modalities, samples = align_and_check(bundle, training, cohort, options)
        known = row_table(cohort, list(bundle.treatments), config)
        covariates, strays, unscorable = read_covariates(known, bundle, config, cohort, options)
        labels = read_labels(known, bundle.task, config, bool(options.target), cohort, training.labels)
        enforce(account.findings, options.accept)

        patients, first = patients_of(cohort.sheet, config.group), modalities[0]
        shared = find_overlap(first.platform, first.blocks, patients, training.fingerprints)
        samples = samples.assign(
            position=range(len(samples)),
            group=patients.fillna("sample " + patients.index.to_series()),
            unusual=samples["unusual"] | samples.index.isin(strays | unscorable),
            is_scored=samples["is_scored"] & ~samples.index.isin(unscorable),
            in_training=with_published(shared, patients, training.published),
        )
        if not samples["is_scored"].any():
            raise InputError("no sample has both enough values and covariates whose levels the model knows")
        if len(seen := samples.query("in_training != 'no' and is_scored").index):
            found = f"{len(seen):,} of {len(samples):,} samples match a training sample ({listing(seen, 3)})"
            found += ", so their predictions are no test of the model"
            account.report(Finding("in_training", found, "see the column `in_training`", seen))
        table = known[["treatment"] if bundle.treatments else []].reset_index().join(samples, on="sample")
        if labels is not None:
            table = table.join(labels.reset_index(drop=True))
        if (batch := optional_column(known, config.batch)) is not None:
            table["batch"] = batch.to_numpy()
        return cls(bundle, config, modalities, table, covariates[table["is_scored"].to_numpy()])

    @cached_property
    def scored(self) -> pd.DataFrame:
        return self.table[self.table["is_scored"]]

    @cached_property
    def treatment(self) -> np.ndarray:
        """Positions among the model's treatments; all 0 without any."""
        if not self.bundle.treatments:
            return np.zeros(len(self.scored), int)
        return pd.Index(list(self.bundle.treatments)).get_indexer(self.scored["treatment"])

    @cached_property
    def has_label(self) -> np.ndarray:
        labels = self.scored.filter(["observed", "event"])
        return labels.notna().all(axis=1).to_numpy() & ("observed" in labels)

    def anchored(self) -> "NewRows":
        """Correct the ranked matrices for their platform, by the labelled samples."""
        samples = self.scored["position"][self.has_label].unique()
        modalities = [
            each.anchored(samples) if isinstance(each, Ranked) else each for each in self.modalities
        ]
        return replace(self, modalities=modalities)

    def labelled(self, scores: np.ndarray) -> Labelled:
        return Labelled.of(self.bundle.task, self.scored[self.has_label], scores[self.has_label])

    def blocks(self, chosen: np.ndarray) -> Iterator[tuple[np.ndarray, Rows]]:
        """Yield the `chosen` rows, a few samples at a time: their positions, and the model's inputs."""
        treatment_drugs = treatment_drug_matrix(self.bundle.treatments)
        sample = self.scored["position"].to_numpy()
        no_target = self.bundle.task.empty_target(len(sample))
        width = sum(len(modality.columns) for modality in self.modalities)
        for block in blocks(len(self.modalities[0].rows), width * len(treatment_drugs)):
            if len(part := chosen[(block.start <= sample[chosen]) & (sample[chosen] < block.stop)]):
                matrix = np.hstack([modality[block] for modality in self.modalities])
                rows = Rows(
                    matrix, sample - block.start, self.treatment, treatment_drugs, self.covariates, no_target
                )
                yield part, rows.take(part)

    def scores(self) -> np.ndarray:
        """Return the model's (rows, outputs) scores."""
        return np.vstack([self.bundle.scores(rows) for _, rows in self.blocks(np.arange(len(self.scored)))])
