"""The first import of the process that local jobs are forked from."""

import gc

# Imports, tables and workbooks make millions of objects and little garbage. At Python's own threshold of 700,
# searching them takes a tenth of a short run.
gc.set_threshold(200_000)
