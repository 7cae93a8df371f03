"""PLATO's fast path beside the direct one, and the sparse layer beside the dense masked product."""

import sys
from copy import deepcopy

import numpy as np
import torch

import synthetic
from measuring import peak_mb, seconds
from priortab.config.splits import SplitsConfig
from priortab.config.variants import Variant
from priortab.data.arrays import load_arrays
from priortab.data.cohort import Cohort
from priortab.data.rows import Rows
from priortab.evaluation.design import split_cohort
from priortab.evaluation.fitting import Fitter
from priortab.models.networks.optimiser import Adam
from priortab.models.networks.sparse import SparseLinear
from priortab.models.networks.training import batches, step, train_net
from priortab.models.plato import kernels
from priortab.models.plato.attention import Attention
from priortab.models.plato.compiled import LANES, SampleLanes
from priortab.models.predictor import Recipe
from priortab.tasks import Regression

ONE_EPOCH = {"epochs": 1, "patience": None}
TWO_LAYERS = ONE_EPOCH | {"rounds": 2, "predictor_layers": 2, "waves": 0}  # the paper's layer alone
DIRECT_ROWS = 4
EXPERIMENT = "results/experiments/pdx_brca"


def plato_epoch() -> dict:
    cohort, known = (
        Cohort.load(f"{EXPERIMENT}/cohort"),
        load_arrays(f"{EXPERIMENT}/graphs/biomedical.safetensors"),
    )
    fitter = Fitter(cohort, "plato", Variant(model="plato", settings=TWO_LAYERS), "real", known)
    split = split_cohort(cohort, SplitsConfig(), "0")[0]
    return against_direct(fitter.recipe(split, 0), fitter.rows.take(split.train))


def plato_cohort_epoch() -> dict:
    return against_direct(Recipe("plato", Regression(), synthetic.prior(), TWO_LAYERS), synthetic.cohort(100))


def against_direct(recipe: Recipe, train: Rows) -> dict:
    """The direct path passes messages for each row, as the paper does. A few rows are timed, and scaled."""
    predictor = recipe.fit(train, None)  # compiles the kernels
    model, inputs = predictor.model, predictor.preprocessor.transform(train)
    ours = seconds(lambda: train_net(model.net, inputs, None, model.settings, model.context), repeats=2)
    peak = peak_mb()
    from priortab.models.plato.direct import DirectFirstLayer

    direct = deepcopy(model.net)
    direct.encoder.__class__ = DirectFirstLayer
    first_rows = np.unique(train.sample, return_index=True)[1][:DIRECT_ROWS]
    few = predictor.preprocessor.transform(train.take(first_rows))
    batch, optimiser = next(batches(few, DIRECT_ROWS, "cpu")), Adam(direct, 1e-3, 0.0)
    with torch.no_grad():
        torch.testing.assert_close(model.net(batch), direct(batch), rtol=1e-3, atol=1e-4)
    baseline = seconds(lambda: step(direct, optimiser, batch, few, model.context), repeats=2)
    return {"ours": ours, "baseline": baseline * len(train) / DIRECT_ROWS, "peak_mb": peak}


def sparse_layer() -> dict:
    mask, x = synthetic.prior().mask(), torch.randn(32, synthetic.GENES, requires_grad=True)
    layer = SparseLinear(mask)
    ours, peak = seconds(lambda: layer(x).square().sum().backward(), repeats=10), peak_mb()
    dense_mask, weight = torch.as_tensor(mask.toarray()), torch.zeros(mask.shape)
    weight[dense_mask > 0] = layer.weight.detach()
    weight.requires_grad_()

    def dense() -> torch.Tensor:
        return torch.nn.functional.linear(x, weight * dense_mask, layer.bias)

    torch.testing.assert_close(layer(x), dense(), rtol=1e-4, atol=1e-4)
    return {"ours": ours, "baseline": seconds(lambda: dense().square().sum().backward(), 3), "peak_mb": peak}


def plato_attention() -> dict:
    """The attention's forward pass. The baseline does as many operations at a matrix product's rate."""
    attention = Attention(synthetic.prior().feature_neighbours(), hidden=16)
    block = SampleLanes(attention.edges, torch.as_tensor(synthetic.cohort(LANES).matrix), attention.stacked())
    ours = seconds(lambda: kernels.attend(*block.edges, block.x, block.network, block.attention), repeats=10)
    square = np.ones((2000, 2000), np.float32)
    limit = 2 * 2000**3 / seconds(lambda: square @ square, repeats=5)
    # For each sample, edge and hidden unit: two multiply-adds and an absolute value. The softmax is not counted.
    operations = 5 * 16 * LANES * len(attention.edges)
    print(
        f"attention: {operations / ours / 1e9:.0f} GFLOP/s; matrix product: {limit / 1e9:.0f}",
        file=sys.stderr,
    )
    return {"ours": ours, "baseline": operations / limit, "peak_mb": peak_mb()}
