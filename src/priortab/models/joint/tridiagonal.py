"""Ridge solutions at many penalties from a tridiagonal form, which costs under half of an eigendecomposition."""

import numpy as np
from scipy.linalg import lapack

BLOCK = 64  # LAPACK is given room for blocks of this many columns


class Tridiagonal:
    """A symmetric matrix as Q T Q', where Q is orthogonal and T is tridiagonal."""

    def __init__(self, square: np.ndarray) -> None:
        packed, self.diagonal, self.beside, self._scales, _ = lapack.dsytrd(
            square, lower=1, lwork=BLOCK * len(square)
        )
        self._reflectors = np.asfortranarray(packed[1:, :-1])

    def rotate(self, values: np.ndarray, back: bool = False) -> np.ndarray:
        """Return Q' `values` or, going `back`, Q `values`."""
        room = BLOCK * (BLOCK + 1 + values.shape[1])
        rest = lapack.dormqr("L", "N" if back else "T", self._reflectors, self._scales, values[1:], room)[0]
        return np.vstack([values[:1], rest])

    def solve(self, rotated: np.ndarray, shift: float) -> tuple[np.ndarray, np.ndarray]:
        """Solve (T + `shift` I) x = `rotated`. Also return the pivots' sizes, whose product is the determinant's."""
        _, pivots, _, solution, _ = lapack.dgtsv(self.beside, self.diagonal + shift, self.beside, rotated)
        return solution, np.abs(pivots)
