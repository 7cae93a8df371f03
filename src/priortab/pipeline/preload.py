"""The first import of the process that local jobs are forked from."""

import gc

from priortab.runtime.garbage import THRESHOLD

gc.set_threshold(THRESHOLD)
