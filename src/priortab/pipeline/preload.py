"""The one import of the process that local jobs are forked from. It imports what they share."""

import gc
import os
from contextlib import suppress
from importlib import import_module

from priortab.pipeline.warm import PRELOAD_VARIABLE
from priortab.runtime.garbage import THRESHOLD

gc.set_threshold(THRESHOLD)
for module in os.environ.get(PRELOAD_VARIABLE, "").split():
    with suppress(Exception):  # only the jobs that need it then fail, each with the cause in its log
        import_module(module)
