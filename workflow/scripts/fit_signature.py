from priortab.config.training import TrainingConfig
from priortab.data.cohort import Cohort
from priortab.data.dataset import Dataset
from priortab.data.export import write_tsv
from priortab.data.genes import GeneTable
from priortab.data.splits import load_splits
from priortab.pipeline.job import job
from priortab.prediction.training import TrainingMetadata
from priortab.stages.signature import make_signature

with job(snakemake.log[0], snakemake.threads):
    given, cohort = snakemake.input, Cohort.load(snakemake.input.cohort)
    genes = GeneTable.read(given.nomenclature[0]) if given.nomenclature else None
    training = TrainingMetadata.of(
        Dataset.load(given.dataset), cohort, TrainingConfig(**snakemake.params.about), genes
    )
    splits = [split for path in given.splits for split in load_splits(path)]
    tables, model = make_signature(cohort, splits, training, **snakemake.params.settings)
    model.save(snakemake.output.bundle)
    for name, table in tables.items():
        write_tsv(table, snakemake.output[name])
