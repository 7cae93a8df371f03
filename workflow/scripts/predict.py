from pathlib import Path

from priortab.config.predictions import NewFiles
from priortab.pipeline.job import job, warn
from priortab.prediction.output import write_prediction
from priortab.prediction.saved import load_model

with job(snakemake.log[0], snakemake.threads):
    settings = snakemake.params.settings
    prediction = load_model(settings["bundle"]).score_files(NewFiles(**settings["cohort"]))
    write_prediction(prediction, Path(snakemake.output.tables, "predictions.tsv"))
    warn(prediction.warnings)
