import numpy as np
import pytest
from scipy import sparse

from priortab.data.profiles import Profiles, moments


@pytest.mark.parametrize("layout", [np.array, sparse.csr_array])
def test_missing_values_are_left_out_of_the_moments_and_become_the_mean(layout):
    matrix = layout(np.array([[0, 1], [np.nan, 1], [4, 1], [99, 7]], np.float32))
    mean, spread = moments(matrix, np.arange(3))
    assert (mean.tolist(), spread.tolist()) == ([2, 1], [2, 0])
    assert Profiles(matrix, np.arange(2), mean, spread)[np.arange(4)].tolist() == [
        [-1, 0],
        [0, 0],
        [1, 0],
        [5, 0],
    ]
