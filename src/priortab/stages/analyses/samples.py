"""The samples themselves: their quality, and their map."""

import pandas as pd

from priortab.analysis import sample_map
from priortab.data.checks.outliers import sample_quality
from priortab.data.cohort import Cohort
from priortab.data.dataset import Dataset
from priortab.io.columns import optional_column
from priortab.stages.stage import Tables, stage


@stage(
    tables=["sample_quality", "sample_annotations", "outcome_counts"],
    inputs={
        "datasets": lambda job: {name: job.file("dataset", dataset=name) for name in job.config.datasets},
        "outcome_column": lambda job: job.cohort_config.target_columns[-1],
    },
    minutes=(10, 0.01),
)
def inspect_samples(cohort: Cohort, datasets: dict[str, Dataset], outcome_column: str) -> Tables:
    """Measure each sample against the others of its dataset, mark the outliers, and list what is known of it."""
    qualities, sheets = [], []
    for name, dataset in datasets.items():
        names = ids = sample_map.samples_of(cohort)
        if cohort.cohorts:
            names = pd.Index(cohort.table["sample"][cohort.table["cohort"] == name])
            ids = names if names.isin(dataset.samples.index).all() else names.str.removeprefix(f"{name}:")
        qualities.append(sample_quality(dataset, ids).assign(sample=names))
        sheet = dataset.samples.loc[ids].set_axis(names)
        if (outcome := optional_column(sheet, outcome_column)) is not None:
            sheet = sheet.drop(columns=outcome.name)
        if cohort.cohorts:
            sheet = sheet.rename(columns={"cohort": "cohort in the sheet"})
            sheet.insert(0, "cohort", name)
        sheets.append(sheet)
    return {
        "sample_quality": pd.concat(qualities, ignore_index=True),
        "sample_annotations": sample_map.annotate(cohort, pd.concat(sheets)),
        "outcome_counts": sample_map.outcome_counts(cohort),
    }


@stage(tables=["sample_map", "components", "component_associations"], minutes=(10, 0.01))
def map_samples(cohort: Cohort, sample_quality: pd.DataFrame, sample_annotations: pd.DataFrame) -> Tables:
    """Place the samples on their principal components, and find the columns that go with each."""
    places, components = sample_map.principal_components(cohort)
    measures = sample_quality.set_index("sample").filter(regex="^(depth|detected)")
    measures = measures.map("{:.6g}".format, na_action="ignore")  # as text, like the sheet
    columns = sample_map.wide(sample_annotations).join(measures.add_prefix(sample_map.MEASURED), how="outer")
    associations = sample_map.component_associations(places, columns.loc[sample_map.samples_of(cohort)])
    return {"sample_map": places, "components": components, "component_associations": associations}
