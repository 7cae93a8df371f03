"""The methods' numbered references: those of methods here, and those of data from sources.tsv."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from priortab.report.words import source_title
from priortab.sources.catalogue import Source

REFERENCES = {
    "plato": "Ruiz C, Ren H, Huang K, Leskovec J (2023). Enabling tabular deep learning when d ≫ n with an "
    "auxiliary knowledge graph. arXiv:2306.04766.",
    "stabnet": "Raieli S, Altahhan A, Jeanray N, Gerart S, Vachenc S (2024). Escaping the forest: sparse "
    "interpretable neural networks for tabular data. arXiv:2410.17758.",
    "tmm": "Robinson MD, Oshlack A (2010). A scaling normalization method for differential expression analysis of "
    "RNA-seq data. Genome Biology 11:R25.",
    "interval": "Nadeau C, Bengio Y (2003). Inference for the generalization error. Machine Learning 52.",
    "random_effects": "DerSimonian R, Laird N (1986). Meta-analysis in clinical trials. Controlled Clinical Trials "
    "7:177-188.",
    "fdr": "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and powerful "
    "approach to multiple testing. Journal of the Royal Statistical Society B 57:289-300.",
    "sam": "Tusher VG, Tibshirani R, Chu G (2001). Significance analysis of microarrays applied to the ionizing "
    "radiation response. Proceedings of the National Academy of Sciences 98:5116-5121.",
    "ssgsea": "Barbie DA et al. (2009). Systematic RNA interference reveals that oncogenic KRAS-driven cancers "
    "require TBK1. Nature 462:108-112.",
    "gseapy": "Fang Z, Liu X, Peltz G (2022). GSEApy: a comprehensive package for performing gene set enrichment "
    "analysis in Python. Bioinformatics, btac757.",
    "complex": "Trouillon T, Welbl J, Riedel S, Gaussier É, Bouchard G (2016). Complex embeddings for simple link "
    "prediction. International Conference on Machine Learning, 2071-2080.",
    "pykeen": "Ali M et al. (2021). PyKEEN 1.0: a Python library for training and evaluating knowledge graph "
    "embeddings. Journal of Machine Learning Research 22(82):1-6.",
    "node2vec": "Grover A, Leskovec J (2016). node2vec: scalable feature learning for networks.",
    "ridge": "Marquardt DW, Snee RD (1975). Ridge regression in practice. The American Statistician 29:3-20.",
    "lasso": "Tibshirani R (1996). Regression shrinkage and selection via the lasso. Journal of the Royal "
    "Statistical Society B 58:267-288.",
    "pca": "Abdi H, Williams LJ (2010). Principal component analysis. Wiley Interdisciplinary Reviews: "
    "Computational Statistics 2:433-459.",
    "xgboost": "Chen T, Guestrin C (2016). XGBoost: a scalable tree boosting system. SIGKDD Conference on "
    "Knowledge Discovery and Data Mining, 785-794.",
    "stg": "Yamada Y, Lindenbaum O, Negahban S, Kluger Y (2020). Feature selection using stochastic gates. "
    "International Conference on Machine Learning, 10648-10659.",
    "diet": "Romero A et al. (2017). Diet networks: thin parameters for fat genomics. International Conference on "
    "Learning Representations.",
    "tabtransformer": "Huang X, Khetan A, Cvitkovic M, Karnin Z (2020). TabTransformer: tabular data modeling "
    "using contextual embeddings. arXiv:2012.06678.",
    "tabnet": "Arik SÖ, Pfister T (2021). TabNet: attentive interpretable tabular learning. AAAI Conference on "
    "Artificial Intelligence 35:6679-6687.",
    "node": "Popov S, Morozov S, Babenko A (2020). Neural oblivious decision ensembles for deep learning on "
    "tabular data. International Conference on Learning Representations.",
}


class Citations:
    """Numbers references in the order in which they are first cited. `sources` is as sources.tsv."""

    def __init__(self, sources: pd.DataFrame) -> None:
        self.references: list[str] = []
        self._sources = {line["source"]: line for line in sources.fillna("").to_dict("records")}

    def __call__(self, key: str) -> str:
        """Return the mark that follows a method's name, such as " [2]", or "" if it has no reference."""
        return self._mark(REFERENCES.get(key, ""))

    def sources(self, keys: Iterable[str]) -> list[str]:
        """Cite sources, as in "STRING (12.0) [3]". The files of one database are named together."""
        by_title = defaultdict(list)
        for key in keys:
            by_title[source_title(key)].append(self._sources.get(key, {}))
        named = []
        for title, lines in by_title.items():
            versions = ", ".join(dict.fromkeys(filter(None, map(_version, lines))))
            marks = dict.fromkeys(self._mark(line.get("citation", "")) for line in lines)
            named.append((f"{title} ({versions})" if versions else title) + "".join(marks))
        return named

    def origins(self, entry: dict) -> list[str]:
        """Cite the `data_sources` of an experiment or a reference, and name its `files`."""
        return [*self.sources(entry["data_sources"]), *dict.fromkeys(map(file_name, entry["files"]))]

    def _mark(self, reference: str) -> str:
        if not reference:
            return ""
        if (reference := reference.rstrip(".") + ".") not in self.references:
            self.references.append(reference)
        return f" [{self.references.index(reference) + 1}]"


def file_name(path: str) -> str:
    """Remove the folders from a path, as they mean nothing to someone who is sent the page."""
    return Path(path).name or path


def _version(line: dict) -> str:
    version = str(line.get("version", ""))
    if version == Source.version:
        return file_name(line["origin"].partition("?")[0])
    return "" if version == "unversioned" else version
