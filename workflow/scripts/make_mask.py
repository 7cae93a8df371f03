import pandas as pd

from priortab.data.arrays import save_arrays
from priortab.data.cohort import Cohort
from priortab.data.export import write_tsv
from priortab.pipeline.job import job
from priortab.priors.gene_sets import read_gmt
from priortab.priors.wiring import fixed_mask

with job(snakemake.log[0], snakemake.threads):
    cohort = Cohort.load(snakemake.input.cohort, with_matrix=False)
    library = next(map(read_gmt, snakemake.input.library), {})
    membership, units, account = fixed_mask(cohort, snakemake.params.settings, library)
    save_arrays(snakemake.output.mask, {"membership": membership})
    write_tsv(pd.DataFrame({"gene_set": units}), snakemake.output.units)
    write_tsv(account.table(), snakemake.output.account)
