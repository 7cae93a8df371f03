"""What the Snakemake rules need: inputs, settings and resources for each job."""
