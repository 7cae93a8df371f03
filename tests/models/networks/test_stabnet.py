import numpy as np
import pytest
import torch
from scipy import sparse
from scipy.special import softmax

from priortab.models.networks.sparse import Pattern, SparseLinear, TorchProduct
from priortab.models.stabnet import FeatureAttention, MaskedEncoder, StabnetSettings, connect_all


def random_mask(seed):
    mask = np.random.default_rng(seed).random((11, 17)) < 0.3
    mask[3], mask[:, 4] = False, False
    return mask


@pytest.mark.parametrize("seed", range(5))
def test_sparse_layer_equals_the_dense_masked_product(seed):
    mask = random_mask(seed)
    layer = SparseLinear(sparse.csr_array(mask)).double()
    torch.nn.init.normal_(layer.bias)
    x = torch.randn(5, 17, dtype=torch.float64, requires_grad=True)
    weight = torch.randn(11, 17, dtype=torch.float64)
    weight[mask] = layer.weight.detach()
    dense = x @ (weight.requires_grad_() * torch.as_tensor(mask)).T + layer.bias
    expected = torch.autograd.grad(dense.square().sum(), [x, layer.bias, weight])
    found = torch.autograd.grad(layer(x).square().sum(), [x, layer.bias, layer.weight])
    torch.testing.assert_close(layer(x), dense)
    torch.testing.assert_close(found, (*expected[:2], expected[2][mask]))
    assert layer.weight.numel() == mask.sum()


@pytest.mark.parametrize("width", [4, 32, 70])
def test_the_gpu_form_of_the_sparse_product_equals_the_compiled_one(width):
    pattern = Pattern(sparse.csr_array(random_mask(0)))
    given = torch.randn(3, len(pattern), requires_grad=True), torch.randn(3, 17, width, requires_grad=True)
    outs = pattern(*given), TorchProduct.apply(pattern, *given)
    results = [(out, torch.autograd.grad(out.square().sum(), given)) for out in outs]
    torch.testing.assert_close(*results, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(
    ("score", "formula"),
    [
        ("tanh", lambda x, w: np.tanh(x * w)),
        ("dot", lambda x, w: x * w),
        ("scaled_dot", lambda x, w: x * w / 2),
        ("cosine", lambda x, w: x * w / (np.linalg.norm(x) * np.linalg.norm(w))),
    ],
)
def test_attention_follows_its_formula(score, formula):
    x, w = np.array([1.0, -2.0, 0.5, 3.0]), np.array([0.3, 0.1, -0.7, 0.2])
    attention = FeatureAttention(4, score)
    attention.weight.data = torch.tensor(w)
    np.testing.assert_allclose(
        attention(torch.tensor(x)[None])[0].detach(), x * 4 * softmax(formula(x, w)) * w
    )


def test_a_feature_in_no_set_gets_a_unit_of_its_own():
    connected = connect_all(sparse.csr_array([[1, 0, 1, 0]])).toarray()
    assert connected.tolist() == [[1, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 1]]


def test_sigmoid_units_pass_nothing_on_for_an_average_sample():
    encoder = MaskedEncoder(sparse.csr_array(random_mask(0)), StabnetSettings(unit_activation="sigmoid"))
    torch.testing.assert_close(encoder.eval()(torch.zeros(1, 17))[0], encoder.dense[1].bias)
