"""Ridges that use no prior are the same in `joint` and in its controls, so one process fits each only once."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

import numpy as np
import xxhash

# By a view's name: its weights, (features, columns), and its held-out scores, (samples, columns).
Ridges = dict[str, tuple[np.ndarray, np.ndarray]]

MAX_BYTES = 2**28


@dataclass
class SharedRidges:
    """Fitted ridges, by a digest of all that they were fitted from."""

    fitted: dict[bytes, Ridges] = field(default_factory=dict)
    size: int = 0

    def add(self, key: bytes, ridges: Ridges) -> None:
        """Keep the ridges if there is room. The earliest stay, as each control asks for them in the same order."""
        size = sum(array.nbytes for ridge in ridges.values() for array in ridge)
        if key not in self.fitted and self.size + size <= MAX_BYTES:
            self.fitted[key] = ridges
            self.size += size


SHARED: ContextVar[SharedRidges | None] = ContextVar("shared ridges", default=None)


@contextmanager
def sharing_ridges() -> Iterator[None]:
    """Let the fits within this block share ridges. They are forgotten when the outermost such block ends."""
    token = SHARED.set(SHARED.get() or SharedRidges())
    try:
        yield
    finally:
        SHARED.reset(token)


def digest_inputs(arrays: list[np.ndarray], settings: object) -> bytes:
    """Return a digest of the arrays' shapes, types and values, and of the settings' `repr`."""
    digest = xxhash.xxh3_128(repr([settings, *((array.shape, array.dtype) for array in arrays)]).encode())
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.digest()
