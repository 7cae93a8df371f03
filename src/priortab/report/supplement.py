"""A study's main tables in one workbook, as a paper's supplement."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from priortab import __version__
from priortab.data.workbooks import MAX_ROWS, new_workbook
from priortab.report import gene_words, signal, words
from priortab.report.answers import answers
from priortab.report.methods.text import write_methods
from priortab.report.results import Experiment, Results

MAX_TABLE_ROWS = min(100_000, MAX_ROWS - 4)  # every human gene fits
HEADER_ROW = 3
# The tables that are copied as they are: each one's sheet and caption.
TABLES = {
    "comparison": (
        "Comparisons",
        "Each model's difference from each other one, paired by split, with its 95% interval.",
    ),
    "signal": ("Signal", "Permutation tests of whether the outcome can be predicted."),
    "cohorts": ("Cohorts", "The scores in each held-out cohort or batch."),
    "modalities": ("Modalities", "What each matrix predicts alone, and what it adds."),
    "published": ("Published", "The models against each reference's own score."),
    "calls": ("Calls", "Sensitivity, specificity and predictive values of the held-out calls."),
    "survival": ("Survival", "Predicted against observed survival in held-out samples."),
    "hazard_ratios": ("Hazard ratios", "Cox models of the held-out risk score and the covariates."),
    "treatments": ("Treatments", "Held-out scores for each treatment."),
    "picks": ("Picks", "Each sample's top-ranked treatment against the most potent one."),
    "genes": ("Genes", "Each feature's test against the outcome, best first, with its false discovery rate."),
    "signature": ("Signature", "The signature's weights for one standard deviation, fitted on all samples."),
    "signature_scores": (
        "Signature scores",
        "Held-out scores of signatures of each size. Quote the last line.",
    ),
    "pathways": ("Pathways", "Each gene set's test against the outcome."),
    "sample_quality": ("Samples", "Each sample's quality, and whether it is an outlier."),
    "account": ("Processing", "What was read, kept, dropped, mapped or merged, and why."),
}

Sheet = tuple[str, str, pd.DataFrame]  # a title, a caption and a table


def write_supplement(results: Results, path: str | Path) -> None:
    """Write a sheet of contents, and then each experiment's numbered tables."""
    sheets: list[Sheet] = []
    for experiment in results.all:
        for title, caption, table in _tables(experiment, results.sources):
            if len(results.all) > 1:
                title, caption = f"{title}, {experiment.name}", f"{experiment.name}: {caption}"
            sheets.append((title, caption, table))
    sheets.append(("Sources", "The version, licence and citation of each source.", results.sources))
    sheets.append(("Missing", "What was asked for and is missing.", _pairs(results.missing, "what", "why")))

    with new_workbook(Path(path)) as workbook:
        contents = workbook.add_sheet("Contents")
        workbook.write(contents, 0, 0, "Supplementary tables", "title")
        about = (
            f"Made by priortab {__version__}. Numbers are rounded only for display. Some tables name samples."
        )
        headlines = [(experiment.label, signal.headline(experiment)) for experiment in results.all]
        if any(experiment.is_development for experiment in results.all):
            about += f" {words.DEVELOPMENT}"
        workbook.write_notes(contents, 2, [*headlines, ("About", about)])
        for number, (title, caption, table) in enumerate((each for each in sheets if len(each[2])), 1):
            if len(table) > MAX_TABLE_ROWS:
                caption += f" These are the first {MAX_TABLE_ROWS:,} of {len(table):,} rows."
            table = table.head(MAX_TABLE_ROWS)
            sheet, row = workbook.add_sheet(f"S{number} {title}"), len(headlines) + 3 + number
            workbook.write(sheet, 0, 0, f"Table S{number}. {title}", "title")
            workbook.write(sheet, 1, 0, caption)
            workbook.write_table(sheet, table, HEADER_ROW, rounded=True)
            sheet.autofilter(HEADER_ROW, 0, HEADER_ROW + len(table), table.shape[1] - 1)
            workbook.write_notes(contents, row, [("", caption)])
            contents.write_url(row, 0, f"internal:'{sheet.name}'!A1", workbook.styles["link"], sheet.name)


def _tables(experiment: Experiment, sources: pd.DataFrame) -> Iterator[Sheet]:
    lines = [(answer.question, answer.short, answer.explanation) for answer in answers(experiment)]
    yield (
        "Answers",
        "The study's questions.",
        pd.DataFrame(lines, columns=["question", "answer", "explanation"]),
    )
    caption = (
        f"Mean held-out scores, best first. The 95% interval is for {words.metric_name(experiment.metric)}."
    )
    yield "Scores", caption, _scores(experiment)
    caption = f"The held-out predictions of {experiment.best}, for the first seed."
    yield (
        "Predictions",
        caption,
        experiment.predictions(experiment.best).drop(columns=["model", "prior", "seed"]),
    )
    for name, (title, caption) in TABLES.items():
        if _has_table(experiment, name):
            yield title, f"{caption} {_caveat(experiment, name)}".strip(), experiment.table(name)
    methods = write_methods(experiment, sources)
    references = {f"[{number}]": text for number, text in enumerate(methods.references, 1)}
    yield (
        "Methods",
        "What was done, with references.",
        _pairs(methods.paragraphs | references, "topic", "text"),
    )


def _has_table(experiment: Experiment, name: str) -> bool:
    """Test whether the stage that makes a table was run."""
    if name.startswith("signature"):
        return experiment.has_signature
    conditions = {
        "modalities": experiment.has_modalities,
        "published": experiment.protocol["references"] and experiment.summary["contenders"],
        "pathways": experiment.protocol["enrichment"],
    }
    return bool(conditions.get(name, True))


def _caveat(experiment: Experiment, name: str) -> str:
    """Repeat the report's reason not to rely on a table, if it has one."""
    if name.startswith("signature") and (reason := gene_words.why_no_panel(experiment)):
        return f"No signature is recommended, as {reason}."
    if name in ("genes", "pathways") and (reason := gene_words.why_no_signal(experiment)):
        return f"Read it with care, as {reason}."
    return ""


def _scores(experiment: Experiment) -> pd.DataFrame:
    scores = pd.DataFrame({name: experiment.scores(name) for name in experiment.metric_names})
    scores = scores.loc[experiment.full_models]
    for position, end in enumerate(("low", "high"), 1):
        scores.insert(position, end, experiment.intervals[end])
    return scores.rename_axis("model").reset_index()


def _pairs(values: Mapping[str, str], key: str, value: str) -> pd.DataFrame:
    return pd.DataFrame(list(values.items()), columns=[key, value])
