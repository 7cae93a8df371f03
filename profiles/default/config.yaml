# Snakemake finds this profile beside the Snakefile, and lays it over any other. So it holds no resources.
keep-going: true
rerun-incomplete: true
# The default solves an integer programme, in a new process, whenever a job ends.
scheduler: greedy
# Without `code`, which goes by a script's date. Each rule's params hold a digest of its script and modules.
rerun-triggers: [mtime, params, input, software-env]
