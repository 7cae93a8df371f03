"""The readers behind the names in `graphs.NAME.sources` and `gene_sets.NAME.source`."""

from typing import NamedTuple


class Reader(NamedTuple):
    """`function` in `module` is called with a GeneTable, then the files of these catalogue `sources`."""

    module: str
    sources: tuple[str, ...]
    function: str = "read"


GRAPH_SOURCES = {
    "example_go": Reader("graph.ontologies", ("example_go", "example_goa"), "read_go"),
    "example_string": Reader("graph.interactions", ("example_string",), "read_string_pairs"),
    "go": Reader("graph.ontologies", ("go", "goa"), "read_go"),
    "string_links": Reader("graph.interactions", ("string_links", "string_info"), "read_string_links"),
    "string_actions": Reader(
        "graph.interactions", ("string_actions", "string_actions_info"), "read_string_actions"
    ),
    "huri": Reader("graph.interactions", ("huri",), "read_huri"),
    "biogrid": Reader("graph.interactions", ("biogrid",), "read_biogrid"),
    "hpo": Reader("graph.ontologies", ("hpo", "hpo_annotations"), "read_hpo"),
    "mondo": Reader("graph.ontologies", ("mondo_umls", "mondo_omim", "mondo_orphanet"), "read_mondo"),
    "disgenet": Reader("graph.diseases", ("disgenet",), "read_disgenet"),
    "drugbank": Reader("graph.drugbank", ("drugbank",)),
    "pdxe": Reader("graph.drugs", ("pdxe", "target_families"), "read_pdxe"),
    "gdsc": Reader("graph.drugs", ("gdsc_compounds", "target_families"), "read_gdsc"),
    "repurposing_hub": Reader(
        "graph.drugs", ("repurposing_drugs", "repurposing_samples"), "read_repurposing_hub"
    ),
    "multiscale": Reader("graph.diseases", ("multiscale",), "read_multiscale"),
    "sider": Reader("graph.drugs", ("sider",), "read_sider"),
}

GENE_SET_SOURCES = {
    "go": Reader("gene_sets", ("example_go", "example_goa"), "read_go"),
    "reactome": Reader("gene_sets", ("example_reactome",), "read_reactome"),
    "go_current": Reader("gene_sets", ("go", "goa"), "read_go"),
    "reactome_current": Reader("gene_sets", ("reactome",), "read_reactome"),
    "hallmark": Reader("gene_sets", ("hallmark",), "read_library"),
    "disgenet": Reader("gene_sets", ("enrichr_disgenet",), "read_library"),
}
