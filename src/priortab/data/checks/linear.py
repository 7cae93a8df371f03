"""Least squares on orthonormal bases, for checks that ask what one thing explains of another."""

import numpy as np
from scipy.special import fdtrc

DRAWS = 999
PENALTY = 3.0  # of the ridge, on a kernel whose eigenvalues average 1
TOLERANCE = 1e-6


def basis_of(values: np.ndarray, beyond: np.ndarray | None = None) -> np.ndarray:
    """Return an orthonormal basis, (rows, rank), of the centred columns, apart from the basis `beyond`."""
    centred = values - values.mean(axis=0)
    if beyond is not None:
        centred = centred - beyond @ (beyond.T @ centred)
    axes, lengths, _ = np.linalg.svd(centred, full_matrices=False)
    return axes[:, lengths > TOLERANCE * np.linalg.norm(values)]


def explained_share(values: np.ndarray, basis: np.ndarray) -> tuple[float, float]:
    """Return the adjusted R² of the columns of `values` on a basis, and the p-value of its F-test."""
    df_model, df_resid = basis.shape[1], len(basis) - basis.shape[1] - 1
    total = np.square(values - values.mean(axis=0)).sum()
    if df_model < 1 or df_resid < 1 or total <= TOLERANCE**2 * np.square(values).sum():
        return 0.0, 1.0
    share = min(np.square(basis.T @ values).sum() / total, 1 - 1e-12)
    f_ratio = share / df_model / ((1 - share) / df_resid)
    return 1 - (1 - share) * (len(basis) - 1) / df_resid, float(fdtrc(df_model, df_resid, f_ratio))


def kernel_p_value(kernel: np.ndarray, values: np.ndarray, beyond: np.ndarray | None = None) -> float:
    """Test whether the features behind a (rows, rows) kernel predict `values`, apart from the basis `beyond`.

    The statistic is the share of the values that a ridge explains. Its null distribution comes from turning them
    in random directions (a rotation test), which stays valid after a regression on `beyond`.
    """
    tested = basis_of(values, beyond)
    known = np.ones((len(kernel), 1)) if beyond is None else np.column_stack([np.ones(len(kernel)), beyond])
    rest = np.linalg.qr(known, mode="complete")[0][:, known.shape[1] :]
    if not 0 < tested.shape[1] < rest.shape[1]:
        return 1.0
    eigenvalues, axes = np.linalg.eigh(rest.T @ kernel @ rest)
    eigenvalues = eigenvalues.clip(0) / max(eigenvalues.mean(), 1e-12)
    weights = eigenvalues / (eigenvalues + PENALTY)
    observed = weights @ np.square(axes.T @ (rest.T @ tested)).sum(axis=1)
    squares = np.random.default_rng(0).chisquare(tested.shape[1], (DRAWS, len(weights)))
    drawn = tested.shape[1] * (squares @ weights) / squares.sum(axis=1)
    return (1 + np.count_nonzero(drawn >= observed - TOLERANCE)) / (1 + DRAWS)
