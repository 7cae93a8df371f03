"""The studies' tables, for the results page."""

from priortab.report.blocks import Table
from priortab.report.results import Experiment
from priortab.report.sections.studies import removal, sweep, top_walk


def study_tables(experiment: Experiment) -> list[Table]:
    return [table for study in (sweep, removal, top_walk) for table in study.tables(experiment)]
