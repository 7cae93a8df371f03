"""Several datasets become one experiment's cohort. Each is selected and checked by itself, and then they are joined."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from priortab.config.cohorts import CohortSettings
from priortab.config.outcomes import CohortConfig, as_list
from priortab.data.classes import read_classes
from priortab.data.cohort import COVARIATE, Cohort
from priortab.data.dataset import Dataset
from priortab.data.normalisation import Normalisation
from priortab.data.outcomes import annotated_rows, seen_labels
from priortab.data.pooling import overlap, units
from priortab.data.pooling.classes import CommonClasses, common_classes
from priortab.data.pooling.matrices import Source, pool_matrices
from priortab.data.pooling.sheets import naming_cohort, translate
from priortab.errors import InputError, listing
from priortab.findings import Finding, enforce
from priortab.io.account import ProcessingLog
from priortab.io.columns import find_column, optional_column
from priortab.priors.cohorts import make_cohort
from priortab.priors.graph import Graph

MIN_SAMPLES = 10


@dataclass(frozen=True)
class Member:
    """One cohort's dataset in the experiment's terms, with the keys that select its rows."""

    dataset: Dataset
    config: CohortConfig
    settings: CohortSettings

    @property
    def kept(self) -> pd.DataFrame:
        """The lines of the sheet that pass `keep`."""
        return annotated_rows(self.dataset, self.config, self.settings.origin, ProcessingLog())


def pool_cohorts(
    datasets: Mapping[str, Dataset],
    shared: CohortConfig,
    settings: Mapping[str, CohortSettings],
    time_unit: str | None,
    graph: Graph | None,
) -> tuple[Cohort, ProcessingLog]:
    """Select, check and join the cohorts of one experiment. The log includes those of the datasets."""
    account, members, labels, classes = ProcessingLog(), {}, {}, None
    for name, dataset in datasets.items():
        with naming_cohort(name):
            its = settings[name]
            dataset, keys = translate(dataset, shared.plain(), its.overrides, its.translation, its.origin)
            members[name] = Member(dataset, CohortConfig(**keys), its)
            for heading in members[name].config.target_columns:
                find_column(members[name].kept, heading, its.origin)
            labels[name] = seen_labels(dataset, keys)
        if (size := len(members[name].kept)) < MIN_SAMPLES:
            raise InputError(
                f'the cohort "{name}" has {size} samples, and needs {MIN_SAMPLES} to be standardised by itself; leave '
                "it out, or join it to a cohort of the same platform and name the two under `batch`"
            )
    if shared.task_type.has_classes:
        classes = _match_classes(members, shared, account)
        members = {
            name: _with_classes(name, member, classes.labels[name]) for name, member in members.items()
        }

    parts = {name: _select(name, member, classes, graph, account) for name, member in members.items()}
    tables = {name: part.table for name, part in parts.items()}
    _match_units(tables, members, shared, time_unit, account)
    matrix, features = pool_matrices(_sources(members, tables), account)
    table = _join_tables(tables, shared, account)
    table["group"] = _find_shared_patients(table, matrix, members, account)
    enforce(account.findings, shared.accept)
    account.note("samples", "kept", len(table))
    account.note("features", "kept", len(features))

    cohort = replace(
        next(iter(parts.values())),
        table=table,
        features=features,
        matrix=matrix,
        grouped_by=list(dict.fromkeys(reason for part in parts.values() for reason in part.grouped_by)),
        confounders={
            column: is_batch for part in parts.values() for column, is_batch in part.confounders.items()
        },
        is_positive_assumed=bool(classes and classes.is_positive_assumed),
        cohorts={
            name: {
                "samples": len(tables[name]),
                "features": len(member.dataset.features),
                "scales": [how.scale for how in member.dataset.normalisation.values()],
                "labels": [] if "positive" in member.settings.overrides else labels[name],
            }
            for name, member in members.items()
        },
    )
    return cohort, account


def pooled_dataset(cohort: Cohort) -> Dataset:
    """Return several cohorts' labelled samples as a dataset, of z-scores or mutations."""
    modalities, scales = cohort.features["modality"].unique(), next(iter(cohort.cohorts.values()))["scales"]
    normalisation = {
        modality: Normalisation("mutations" if scale == "mutations" else "as_is")
        for modality, scale in zip(modalities, scales, strict=True)
    }
    samples = cohort.table.set_index("sample")[["cohort"]]
    return Dataset(cohort.matrix, samples, cohort.features.set_index("feature"), normalisation=normalisation)


def _match_classes(
    members: Mapping[str, Member], shared: CohortConfig, account: ProcessingLog
) -> CommonClasses:
    labels = {}
    for name, member in members.items():
        with naming_cohort(name):
            column = find_column(member.kept, member.config.target_columns[0], member.settings.origin)
            labels[name] = read_classes(column, member.config, member.settings.origin).dropna()
    own_positives = {
        name: as_list(member.config.positive)
        for name, member in members.items()
        if member.settings.overrides.get("positive")
    }
    return common_classes(labels, shared, own_positives, account)


def _with_classes(name: str, member: Member, labels: pd.Series) -> Member:
    """Write the common classes into a cohort's sheet, in place of its own labels."""
    if labels.nunique() < 2:
        raise InputError(
            f'the cohort "{name}" has fewer than two classes ({listing(labels.unique())}), so its outcome cannot be '
            "told from its platform; leave the cohort out, or check its `keep` and `labels`"
        )
    sheet = member.dataset.samples
    heading = find_column(sheet, member.config.target_columns[0], member.settings.origin).name
    dataset = replace(member.dataset, samples=sheet.assign(**{str(heading): labels.astype(object)}))
    keys = {"classes": sorted(set(labels)), "positive": None, "min_class_size": 1}
    return replace(member, dataset=dataset, config=member.config.model_copy(update=keys))


def _select(
    name: str, member: Member, classes: CommonClasses | None, graph: Graph | None, account: ProcessingLog
) -> Cohort:
    """Select and check one cohort's rows, and add its log to `account` under its name."""
    with naming_cohort(name):
        part, own_account = make_cohort(member.dataset, member.config, graph, member.settings.origin)
    for what, action, count, reason, names in member.dataset.account.entries + own_account.entries:
        if what == "warning":
            account.entries.append((what, action, count, f'Cohort "{name}": {reason}', names))
        elif reason:  # the others are totals, which are given for all cohorts together
            account.entries.append((what, action, count, f"{reason} (cohort {name})", names))
    if classes:
        numbers = pd.Index(classes.names).get_indexer(pd.Index(part.classes))
        part = replace(
            part, classes=classes.names, table=part.table.assign(target=numbers[part.table["target"]])
        )
    return replace(part, matrix=None)


def _match_units(
    tables: Mapping[str, pd.DataFrame],
    members: Mapping[str, Member],
    shared: CohortConfig,
    time_unit: str | None,
    account: ProcessingLog,
) -> None:
    """Convert the times in `tables` to one unit and spell levels alike, in place, and report what does not match."""
    targets = {name: table["target"] for name, table in tables.items()}
    findings: list[Finding] = []
    if shared.task_type.is_censored:
        stated = {
            name: member.settings.translation.time_unit
            or units.unit_in_heading(member.config.target_columns[0])
            or time_unit
            for name, member in members.items()
        }
        unit = time_unit or units.unit_in_heading(shared.target_columns[0])
        unit = unit or next(filter(None, stated.values()), None)
        for name, factor in units.time_factors(targets, stated, unit).items():
            if factor != 1:
                tables[name]["target"] = targets[name] * factor
                account.note(
                    "times", "mapped", len(targets[name]), f"from {stated[name]} to {unit} (cohort {name})"
                )
    elif shared.task_type.is_continuous:
        findings += units.other_units("label_units", f'"{shared.target_name}"', targets)
    for covariate in shared.covariates:
        column = COVARIATE + covariate
        columns = {name: table.pop(column) for name, table in tables.items() if column in table}
        spelt, found = units.common_covariate(covariate, columns)
        for name, values in spelt.items():
            tables[name][column] = values
        findings += found
    for finding in findings:
        account.report(finding)


def _sources(members: Mapping[str, Member], tables: Mapping[str, pd.DataFrame]) -> dict[str, Source]:
    has_humans = any(member.settings.identifiers == "hgnc" for member in members.values())
    return {
        name: Source(
            member.dataset,
            member.dataset.samples.index.get_indexer(member.kept.index),
            member.dataset.samples.index.get_indexer(tables[name]["sample"]),
            by_orthologue=has_humans and member.settings.identifiers == "mouse",
        )
        for name, member in members.items()
    }


def _join_tables(
    tables: Mapping[str, pd.DataFrame], shared: CohortConfig, account: ProcessingLog
) -> pd.DataFrame:
    """Stack the cohorts' rows. Groups and batches, and IDs if any repeats, take their cohort's name as a prefix."""
    table = pd.concat([table.assign(cohort=name) for name, table in tables.items()], ignore_index=True)
    prefix = table["cohort"] + ":"
    if table["sample"].duplicated().any():
        table["sample"] = prefix + table["sample"]
        account.note("samples", "mapped", len(table), "to COHORT:ID, as cohorts use the same IDs")
    table["batch"] = (
        (prefix + table["batch"]).fillna(table["cohort"]) if "batch" in table else table["cohort"]
    )
    covariates = [COVARIATE + name for name in shared.covariates]
    table = table.reindex(columns=[*table.columns.difference(covariates, sort=False), *covariates])
    return table.assign(group=prefix + table["group"], position=np.arange(len(table)))


def _find_shared_patients(
    table: pd.DataFrame, matrix: np.ndarray, members: Mapping[str, Member], account: ProcessingLog
) -> pd.Series:
    """Report patients who are in two cohorts. Return the groups with matching profiles joined, in case of `accept`."""
    ids = {}
    for name, member in members.items():
        sheet = member.dataset.samples
        samples = table.loc[table["cohort"] == name, "sample"]
        sheet = sheet[sheet.index.isin(samples) | (f"{name}:" + sheet.index).isin(samples)]
        patients = optional_column(sheet, member.config.group)
        ids[name] = [sheet.index.to_series(), *([] if patients is None else [patients.dropna().astype(str)])]
    for finding in overlap.shared_ids(ids):
        account.report(finding)
    groups = table["group"].copy()
    for finding, pairs in overlap.shared_profiles(
        matrix, table["cohort"].to_numpy(), table["sample"].to_numpy()
    ):
        account.report(finding)
        for first, second in pairs:
            groups[groups == groups[second]] = groups[first]
    return groups
