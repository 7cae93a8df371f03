"""The methods' clauses on graphs, masks and their controls."""

from priortab.evaluation.shuffles import SHUFFLES
from priortab.report import words
from priortab.report.methods.citations import Citations, file_name
from priortab.report.results import Experiment
from priortab.report.words import counted, joined
from priortab.sources.registry import GENE_SET_SOURCES, GRAPH_SOURCES

OWN_DRUG_TABLES = ("drug_synonyms", "target_families")


def gene_sets(experiment: Experiment, name: str, cite: Citations) -> str:
    """A collection, by its real name."""
    config = experiment.protocol["gene_sets"][name]
    if config["path"]:
        return file_name(config["path"])
    return joined(cite.sources(GENE_SET_SOURCES[config["source"]].sources))


def graphs(experiment: Experiment, cite: Citations) -> str:
    clauses, embedded = [], {variant.graph for variant in experiment.variants.values()}
    for name, config in experiment.protocol["graphs"].items():
        with_edges = set(experiment.graph_table(name, "summary")["source"])
        keys = [
            key
            for source in config["sources"]
            if source in with_edges and source in GRAPH_SOURCES
            for key in GRAPH_SOURCES[source].sources
            if key not in OWN_DRUG_TABLES
        ]
        own = [file_name(table["path"]) for table in (*config["edge_lists"], *config["drug_tables"])]
        clause = f"the knowledge graph ({name}) was built from {joined([*cite.sources(keys), *own])}"
        if name in embedded:
            embedding = config["embedding"]
            clause += (
                f", and embedded by ComplEx{cite('complex')} in {embedding['dimensions']} dimensions for "
                f"{counted(embedding['epochs'], 'epoch')}"
            )
        else:
            clause += "; it decided which features were kept, but no model learned from it"
        clauses.append(clause)
    return "; ".join(clauses)


def masks(experiment: Experiment, cite: Citations) -> str:
    clauses, noun = [], words.feature_noun(experiment)
    for name, mask in experiment.protocol["masks"].items():
        if mask["kind"] == "gene_sets":
            sets = (
                f"those of {gene_sets(experiment, mask['gene_sets'], cite)} that had {mask['min_size']} to "
                f"{mask['max_size']} measured {noun}s"
            )
        elif mask["kind"] == "walks":
            sets = (
                f"node2vec walks{cite('node2vec')} ({mask['walks']} of {mask['steps']} steps from each {noun}) over "
                f"{noun}s whose absolute cosine in the training samples exceeded {mask['threshold']}"
            )
        else:
            sets = f"{mask['units']} random ones"
        users = [model for model, variant in experiment.variants.items() if variant.mask == name]
        clauses.append(f"the {noun} sets of {joined(users)} were {sets}")
    return "; ".join(clauses)


def controls(experiment: Experiment, cite: Citations) -> str:
    if not (models := list(experiment.against_shuffled)):
        return ""
    what = "genes and drugs" if experiment.is_screen else f"{words.feature_noun(experiment)}s"
    clause = f"as a control, we refitted {joined(sorted(models))} with the prior's {what} permuted anew in each split"
    priors = experiment.priors
    if plain := [model for model, name in priors["without_prior"].items() if name in experiment.scores()]:
        clause += f", and also fitted {joined(plain)} with no prior"
    if any(priors["shuffles"]):
        clause += (
            f"; a gain was checked against {SHUFFLES} more permutations, by a ridge's marginal likelihood"
        )
    return clause


CLAUSES = (graphs, masks, controls)
