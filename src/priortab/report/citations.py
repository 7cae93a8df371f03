"""References for the methods. Sources of data cite themselves in sources.tsv."""

REFERENCES = {
    "plato": "Ruiz C, Ren H, Huang K, Leskovec J (2023). Enabling tabular deep learning when d ≫ n with an "
    "auxiliary knowledge graph. arXiv:2306.04766.",
    "stabnet": "Raieli S, Altahhan A, Jeanray N, Gerart S, Vachenc S (2024). Escaping the forest: sparse "
    "interpretable neural networks for tabular data. arXiv:2410.17758.",
    "tmm": "Robinson MD, Oshlack A (2010). A scaling normalization method for differential expression analysis of "
    "RNA-seq data. Genome Biology 11:R25.",
    "interval": "Nadeau C, Bengio Y (2003). Inference for the generalization error. Machine Learning 52.",
    "fdr": "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and powerful "
    "approach to multiple testing. Journal of the Royal Statistical Society B 57:289-300.",
    "sam": "Tusher VG, Tibshirani R, Chu G (2001). Significance analysis of microarrays applied to the ionizing "
    "radiation response. Proceedings of the National Academy of Sciences 98:5116-5121.",
    "complex": "Trouillon T, Welbl J, Riedel S, Gaussier É, Bouchard G (2016). Complex embeddings for simple link "
    "prediction. International Conference on Machine Learning, 2071-2080.",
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
    """Numbers references in the order in which they are first cited."""

    def __init__(self) -> None:
        self.references: list[str] = []

    def __call__(self, key: str) -> str:
        """The mark to put after a name, such as " [2]"; nothing if there is no reference."""
        if key not in REFERENCES:
            return ""
        if REFERENCES[key] not in self.references:
            self.references.append(REFERENCES[key])
        return f" [{self.references.index(REFERENCES[key]) + 1}]"
