"""A training epoch at default settings: on 100 samples, on ten times the samples, and on ten times the edges."""

from functools import partial

import synthetic
from measuring import peak_mb, seconds
from priortab.models.networks.training import train_net
from priortab.models.predictor import Recipe
from priortab.tasks import Regression

EPOCHS = 4  # as few as a fit takes; they share the work that it does only once


def epoch(name: str, samples: int = 1, edges: int = 1) -> dict:
    prior = synthetic.prior(
        **{"plato": {"pairs": edges * synthetic.PAIRS}, "stabnet": {"links": edges * synthetic.LINKS}}[name]
    )
    train = synthetic.cohort(100 * samples)
    predictor = Recipe(name, Regression(), prior, {"epochs": 1, "calibration": False}).fit(train, None)
    model, inputs = predictor.model, predictor.preprocessor.transform(train)
    settings = model.settings.model_copy(update={"epochs": EPOCHS})
    ours = seconds(lambda: train_net(model.net, inputs, None, settings, model.context)) / EPOCHS
    return {"ours": ours, "peak_mb": peak_mb()}


plato_base = partial(epoch, "plato")
plato_10x_samples = partial(epoch, "plato", samples=10)
plato_10x_edges = partial(epoch, "plato", edges=10)
stabnet_base = partial(epoch, "stabnet")
stabnet_10x_samples = partial(epoch, "stabnet", samples=10)
stabnet_10x_edges = partial(epoch, "stabnet", edges=10)
