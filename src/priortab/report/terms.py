"""What the page's terms mean, for a reader who knows no machine learning."""

import re
from collections.abc import Iterable

from markupsafe import Markup

from priortab.report.results import Experiment
from priortab.report.words import METRIC_WORDS, capital

# For the methods: each registered model's name in a paper.
MODEL_NAMES = {
    "plato": "PLATO",
    "stabnet": "sTabNet",
    "joint": "a joint linear model",
    "ridge": "ridge regression",
    "lasso": "the lasso",
    "pca": "a linear model on principal components",
    "kernel_ridge": "kernel ridge regression",
    "xgboost": "XGBoost",
    "mlp": "a multilayer perceptron",
    "stg": "stochastic gates",
    "diet": "Diet Networks",
    "cnn": "a convolutional network",
    "tabtransformer": "TabTransformer",
    "tabnet": "TabNet",
    "node": "NODE",
    "survival_boosting": "gradient-boosted Cox trees",
    "componentwise_boosting": "component-wise Cox boosting",
    "survival_svm": "a survival support vector machine",
    "frozen": "a linear model on a frozen pretrained network",
    "fine_tuned": "a fine-tuned pretrained network",
}
MODELS = {
    "naive": "a guess that ignores the measurements, which any useful model must beat",
    "ensemble": "a weighted average of the other models",
    "covariates_only": "a model of the covariates alone",
    "batch_only": "a model of the batch alone",
    "joint": "a weighted sum of the measurements, which blends several ways of finding the weights",
    "ridge": "a weighted sum of the measurements, with all weights kept small",
    "lasso": "a weighted sum of a few of the measurements",
    "elastic_net": "a weighted sum of some of the measurements, between lasso and ridge",
    "pca": "a weighted sum of the main patterns in the measurements",
    "xgboost": "many small decision trees, added up",
    "mlp": "a plain neural network",
    "plato": "a neural network whose weights come from a knowledge graph",
    "stabnet": "a neural network that is wired by sets of genes or other features",
    "frozen": "a network that learned from another cohort, with only its last step fitted to this one",
    "fine_tuned": "a network that learned from another cohort, and went on learning from this one",
}
TERMS = {capital(name): meaning for name, meaning in METRIC_WORDS.values()} | {
    "95% interval": "the range in which the true value probably lies",
    "Held-out": "hidden from a model while it learned, and then used to test it",
    "Training": "learning from samples whose outcome is known",
    "Feature": "one measured quantity, such as a gene's expression",
    "Split": "one division of the samples into those to learn from and those to test on",
    "Cross-validation": "dividing the samples into parts (folds), and testing on each in turn",
    "Prior knowledge": "what databases say about genes, such as their interactions and pathways",
    "Shuffled copy": "the same with its labels mixed up, to show what chance gives",
    "Permutation test": "p is how often mixed-up outcomes fit as well as the real ones",
    "Random-effects": "allowing that the true score differs from one cohort to another",
    "Heterogeneity": "how much cohorts truly differ: I² as a share of all their variation, τ as a standard deviation",
    "Covariate": "a clinical column, such as age, that the models are also given",
    "Earlier studies": "other cohorts or gene lists (references) that a model may also learn from",
    "Transfer": "starting from a network that has learned from another cohort",
    "Cut-off": "the predicted probability above which a sample is called positive",
    "False discovery rate": "the share of the findings that is expected to be chance",
    "Signature": "a short list of genes or other features, with a weight for each",
    "Horizon": "the time for which the chance of having no event is predicted",
    "Censoring": "follow-up that ended before any event",
    "Kaplan-Meier": "an estimate of the share without an event that allows for short follow-up",
    "Log-rank test": "a test of whether two survival curves differ",
    "Calibration": "whether what is given a chance of 80% happens 80% of the time",
    "ROC": "a curve of the share of a class that is found against the share of false alarms, at every cut-off",
    "Attention": "the weight that a network learns to give each input",
    "Seed": "a repeat of a fit from another random start",
    "Trial": "one choice of a model's settings that was tried",
    "Embedding": "a list of numbers for each node of a graph, alike for nodes with similar links",
    "Mask": "the sets of genes that a model is given",
    "Principal component": "one of the main patterns in which the samples differ; PC1 is the strongest",
    "UMAP": "a map that puts similar samples close together",
}
# A term is found by its name or its plural, unless it has a pattern here.
PATTERNS = {
    "Held-out": "held.out",
    "Training": "train(ing|ed)",
    "Prior knowledge": "priors?( knowledge)?",
    "Shuffled copy": "shuffled (cop(y|ies)|priors?)",
    "Censoring": "censor(ing|ed)",
    "Log-rank test": "log-rank",
}


class Glossary:
    """Marks the terms in the page's texts, so that the reader can point at one for its meaning."""

    def __init__(self, experiments: Iterable[Experiment]) -> None:
        models = {name: _model(study, name) for study in experiments for name in study.full_models}
        patterns = [rf"(?i:{PATTERNS.get(term, term + 's?')})" for term in TERMS] + [*map(re.escape, models)]
        groups = "|".join(f"(?P<term{place}>{pattern})" for place, pattern in enumerate(patterns))
        self._pattern = re.compile(rf"`(?P<code>[^`]+)`|(?<![\w-])(?:{groups})(?![\w-])")
        self._entries = {
            f"term{place}": entry for place, entry in enumerate([*TERMS.items(), *models.items()])
        }
        self._marked: set[str] = set()
        self.used: dict[str, str] = {}

    def start_section(self) -> str:
        """Mark each term again at its next use, as a reader may start from here."""
        self._marked.clear()
        return ""

    def __call__(self, text: str) -> Markup:
        """Escape a text, set its `keys` as code, and mark the terms that it is the first in its section to use."""
        html, end = Markup(), 0
        for found in self._pattern.finditer(text):
            html += text[end : found.start()] + self._mark(found)
            end = found.end()
        return html + text[end:]

    def _mark(self, found: re.Match[str]) -> Markup:
        if found["code"]:
            return Markup("<code>{}</code>").format(found["code"])
        term, meaning = self._entries[str(found.lastgroup)]
        if term in self._marked:
            return Markup.escape(found[0])
        self._marked.add(term)
        self.used[term] = meaning
        return Markup('<dfn tabindex="-1" data-meaning="{}.">{}</dfn>').format(capital(meaning), found[0])


def _model(experiment: Experiment, name: str) -> str:
    if name in MODELS:
        return MODELS[name]
    kind = experiment.variants[name].model
    meaning = MODELS.get(kind) or MODEL_NAMES.get(kind, kind)
    return meaning if kind in (name, "frozen", "fine_tuned") else f"{meaning} (a variant of {kind})"
