"""Less frequent garbage collection, for work that makes millions of objects and few cycles.

Imports, ontologies, tables and workbooks do. At Python's own threshold, searching them takes a tenth of a short study.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

THRESHOLD = 200_000


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """Raise the threshold within this block, and leave the caller's process as it was."""
    before = gc.get_threshold()
    gc.set_threshold(THRESHOLD)
    try:
        yield
    finally:
        gc.set_threshold(*before)
