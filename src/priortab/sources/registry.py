"""The readers behind the names in `graphs.NAME.sources` and `gene_sets.NAME.source`."""

from typing import NamedTuple


class Reader(NamedTuple):
    """`function` in `module` is called with a GeneTable, then the files of these catalogue `sources`."""

    module: str
    sources: tuple[str, ...]
    function: str = "read"


GRAPH_SOURCES = {
    "example_go": Reader("graph.go", ("example_go", "example_goa")),
    "example_string": Reader("graph.string", ("example_string",), "read_pairs"),
    "go": Reader("graph.go", ("go", "goa")),
    "string_links": Reader("graph.string", ("string_links", "string_info"), "read_links"),
    "string_actions": Reader("graph.string", ("string_actions", "string_actions_info"), "read_actions"),
    "huri": Reader("graph.huri", ("huri",)),
    "biogrid": Reader("graph.biogrid", ("biogrid",)),
    "hpo": Reader("graph.hpo", ("hpo", "hpo_annotations")),
    "mondo": Reader("graph.mondo", ("mondo_umls", "mondo_omim", "mondo_orphanet")),
    "disgenet": Reader("graph.disgenet", ("disgenet",)),
    "drugbank": Reader("graph.drugbank", ("drugbank",)),
    "pdxe": Reader("graph.pdxe", ("pdxe", "target_families")),
    "gdsc": Reader("graph.gdsc", ("gdsc_compounds", "target_families")),
    "repurposing_hub": Reader("graph.repurposing_hub", ("repurposing_drugs", "repurposing_samples")),
    "multiscale": Reader("graph.multiscale", ("multiscale",)),
    "sider": Reader("graph.sider", ("sider",)),
}

GENE_SET_SOURCES = {
    "go": Reader("gene_sets", ("example_go", "example_goa"), "read_go"),
    "reactome": Reader("gene_sets", ("example_reactome",), "read_reactome"),
    "go_current": Reader("gene_sets", ("go", "goa"), "read_go"),
    "reactome_current": Reader("gene_sets", ("reactome",), "read_reactome"),
    "disgenet": Reader("gene_sets", ("enrichr_disgenet",), "read_library"),
}
