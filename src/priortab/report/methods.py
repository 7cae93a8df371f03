"""The methods and their citations, written from the settings that were used."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version

from priortab.config.experiments import ENSEMBLE
from priortab.config.outcomes import as_list
from priortab.evaluation.intervals import DEPENDENCE
from priortab.evaluation.permutation import PERMUTATIONS
from priortab.evaluation.shuffles import SHUFFLES
from priortab.evaluation.verdicts import MAX_MODEL_P_VALUE, MAX_P_VALUE
from priortab.report import decisions, gene_methods, words
from priortab.report.citations import Citations
from priortab.report.results import Experiment, Results
from priortab.report.words import counted, joined

LONGEST_PARAGRAPH = 800  # characters
SCALES = {
    "counts": "TMM-normalised and transformed as log(x + 1)",
    "linear": "TMM-normalised and transformed as log(x + 1)",
    "intensity": "log2-transformed and median-normalised, with proteins quantified in fewer than three samples "
    "removed and missing values imputed as left-censored",
    "log": "used on the log scale given",
    "cell_counts": "filtered, scaled to equal depth and transformed as log(x + 1)",
    "mutations": "coded as mutated or not",
    "as_is": "used as given",
}
MODEL_NAMES = {
    "plato": "PLATO",
    "stabnet": "sTabNet",
    "joint": "a penalised model that joins graph-predicted weights, gene-set units and feature attention",
    "ridge": "a ridge-penalised linear model",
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


def write_methods(results: Results) -> tuple[list[str], list[str]]:
    """The paragraphs, and the references that their numbers point to."""
    cite = Citations()
    topics = [
        [
            f"Data were analysed with priortab {version('priortab')}.",
            *_grouped(results, lambda each: _normalisation(each, cite)),
        ],
        list(_grouped(results, lambda each: _models(each, cite))),
        list(_priors(results, cite)),
        list(_grouped(results, _evaluation)),
        list(_statistics(results, cite)),
        [
            sentence
            for describe in gene_methods.CLAUSES
            for sentence in _grouped(results, partial(describe, cite=cite))
        ],
        list(_grouped(results, decisions.methods)),
    ]
    return [paragraph for topic in topics for paragraph in _paragraphs(topic)], cite.references


def _paragraphs(sentences: list[str]) -> Iterator[str]:
    """A topic's sentences, broken up where many experiments would make a wall of them."""
    paragraph = ""
    for sentence in sentences:
        if paragraph and len(paragraph) + len(sentence) > LONGEST_PARAGRAPH:
            yield paragraph
            paragraph = ""
        paragraph = f"{paragraph} {sentence}".strip()
    if paragraph:
        yield paragraph


def _grouped(results: Results, describe: Callable[[Experiment], str]) -> Iterator[str]:
    """One sentence for all the experiments of which the same is true."""
    alike = defaultdict(list)
    for each in results.all:
        alike[describe(each)].append(each.name)
    for clause, names in alike.items():
        if clause:
            everywhere = len(names) == len(results.all)
            yield f"{words.capital(clause)}." if everywhere else f"In {joined(names)}, {clause}."


def _normalisation(experiment: Experiment, cite: Citations) -> str:
    data = experiment.protocol["data"]
    matrices = data.get("matrices") or {}
    if data["reader"] in ("pdxe", "gdsc"):
        matrices = {"expression": data.get("expression") or {"scale": "linear"}}
    clauses = [
        f"{name} values were {how}" + (cite("tmm") if "TMM" in how else "")
        for name, matrix in matrices.items()
        for how in [SCALES[matrix["scale"]]]
    ]
    if any(matrix.get("gene_map") for matrix in matrices.values()):
        clauses.append("probes or transcripts were combined by gene")
    if data["identifiers"] == "hgnc":
        clauses.append("genes were resolved to HGNC symbols")
    if data["identifiers"] == "mouse":
        clauses.append("mouse genes took the prior knowledge of their one-to-one human orthologues (HCOP)")
    elif experiment.protocol["graph"]:
        clauses.append("genes with no node in the graph were dropped")
    for column, values in experiment.protocol.get("keep", {}).items():
        clauses.append(f"only samples whose {column} was {' or '.join(as_list(values))} were used")
    return joined(clauses)


def _models(experiment: Experiment, cite: Citations) -> str:
    protocol = experiment.protocol
    kinds = dict.fromkeys(variant["model"] for variant in protocol["variants"].values())
    names = [MODEL_NAMES.get(kind, kind) + cite(kind) for kind in kinds if kind != "naive"]
    if ENSEMBLE in protocol["models"]:
        names.append("an ensemble weighted on validation predictions")
    clause = f"we fitted {joined([*names, 'a naive baseline'])}"
    if any(
        each["model"] == "plato" and each["settings"].get("waves", 1)
        for each in protocol["variants"].values()
    ):
        clause += "; PLATO's first layer was also predicted from random Fourier features of the embedding"
    if protocol["covariates"]:
        clause += f"; the covariates ({joined(protocol['covariates'])}) were included, and also fitted alone"
    if protocol["references"]:
        clause += (
            f"; the joint model also learned from earlier studies ({joined(experiment.references['name'])}), "
            "whose weights were set on training rows"
        )
    if protocol["batch"]:
        clause += f"; the batch ({protocol['batch']}) was fitted alone"
    return clause + (f"; pretraining was on {protocol['transfer']['source']}" if protocol["transfer"] else "")


def _priors(results: Results, cite: Citations) -> Iterator[str]:
    graphs = {
        variant["graph"]: each.protocol["graphs"][variant["graph"]]["embedding"]
        for each in results.all
        for variant in each.protocol["variants"].values()
        if variant["graph"]
    }
    for name, embedding in graphs.items():
        yield (
            f"Graph {name} was embedded by ComplEx{cite('complex')} in {embedding['dimensions']} dimensions for "
            f"{counted(embedding['epochs'], 'epoch')}."
        )
    for name, mask in {
        name: mask for each in results.all for name, mask in each.protocol["masks"].items()
    }.items():
        if mask["kind"] == "gene_sets":
            units = f"each set in {mask['gene_sets']} with {mask['min_size']} to {mask['max_size']} measured genes"
        elif mask["kind"] == "walks":
            units = (
                f"each node2vec walk{cite('node2vec')} ({mask['walks']} of {mask['steps']} steps from each feature) "
                f"over features whose absolute cosine in the training rows exceeded {mask['threshold']}"
            )
        else:
            units = f"each of {mask['units']} random sets of features"
        yield f"Mask {name} had a unit for {units}."
    if any((each.comparison["against"] == "shuffled").any() for each in results.all):
        yield "Shuffled controls permuted the genes and drugs of a prior anew for each split and seed."


def _evaluation(experiment: Experiment) -> str:
    protocol, search = experiment.protocol, experiment.protocol["search"]
    tuning = "at default settings"
    if search["trials"] > 1:
        pruned = " with pruning" * search["pruning"]
        tuning = f"after a random search{pruned} of {search['trials']} trials on each split's validation rows"
    return (
        f"models were compared on {words.metric_name(experiment.metric)} by {words.splitting(experiment)}, with "
        f"{counted(protocol['seeds'], 'seed')}, {tuning}"
    )


def _signal(experiment: Experiment) -> str:
    if not len(tested := experiment.signal.dropna(subset="p_value").index):
        return ""
    clause = (
        f"association with the outcome was tested by {PERMUTATIONS} permutations of whole "
        f"{words.held_out_unit(experiment)}s, on the fits of ridges and of single features (significant at "
        f"p ≤ {MAX_P_VALUE}, or at p ≤ {MAX_MODEL_P_VALUE} for a model's held-out lead after Bonferroni correction)"
    )
    if experiment.protocol["batch"]:
        clause += ", also within batches" if "batch_only" in tested else ", within batches"
    if "covariates_only" in tested:
        clause += ", and on the residuals of a regression on the covariates"
    return clause


def _statistics(results: Results, cite: Citations) -> Iterator[str]:
    yield (
        "Scaling and imputation used training rows, and penalties and stopping points were chosen on validation "
        "rows. Scores were computed on test rows within each split and then "
        "averaged. Differences were paired by split and given 95% t intervals, widened for the training rows that "
        f"splits share{cite('interval')} and for the draw of the prior, and not adjusted for "
        "multiple comparisons. The reported model was fixed in advance, and its 95% interval is from a jackknife over "
        f"held-out groups, with the variance multiplied by {DEPENDENCE} for the dependence between splits."
    )
    yield from _grouped(results, _signal)
    if any(any(each.priors["without_prior"]) for each in results.all):
        yield "Where a model could do without its prior, it was also fitted with none."
    if any(any(each.priors["shuffles"]) for each in results.all):
        yield f"A prior that gained was compared with {SHUFFLES} shuffled copies, by a ridge's marginal likelihood."
    if any(len(each.table("learning_curve")) > 1 for each in results.all):
        yield "Learning curves are those of a kernel ridge on subsets of each split's training samples."
    if any(each.protocol["task"] == "survival" for each in results.all):
        yield "Held-out risks were halved at each split's median, and the halves compared by the log-rank test."
    if development := [each.name for each in results.all if each.is_development]:
        yield f"priortab's designs and defaults were chosen with the help of {joined(development)}."
