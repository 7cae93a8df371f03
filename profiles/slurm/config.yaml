# snakemake --profile profiles/slurm. docs/cluster.md says how to name an account, a partition and GPUs.
executor: slurm
jobs: 100
# Downloads run on the submitting host, this many at once.
local-cores: 2
# The second attempt asks for twice the memory and time, and the third for three times.
retries: 2
# Seconds to wait for a node's files to show on the submitting host.
latency-wait: 60
