"""Each model's own ranking, such as sTabNet's attention."""

from collections.abc import Iterator

import pandas as pd

from priortab.analysis.importance import top_size
from priortab.report import gene_words, words
from priortab.report.blocks import Block, Table
from priortab.report.results import Experiment

LISTED = 20


def blocks(experiment: Experiment) -> Iterator[Block]:
    if not (ranked := experiment.rankings):
        return
    noun = words.feature_noun(experiment)
    frame = pd.concat(rows.head(LISTED) for rows in ranked.values())[
        ["model", "rank", "name", "score", "stability"]
    ]
    note = (
        f"A model's own weights or attention show how it predicts. Among {noun}s that rise together it may lean on "
        f"any, so these lists repeat less well than the one above. The score is a {noun}'s importance in excess of "
        "the usual, in standard deviations, and stability is the share of fits that put it in the top "
        f"{top_size(experiment.summary['features'])}. All are in {experiment.place.format('importance')}."
    )
    note += gene_words.noise_warning(experiment, ranked)
    frame = frame.rename(columns={"name": noun}).rename(columns=str.capitalize)
    yield Table("top_features", f"The top {noun}s of each model", frame, note, folded=True, lists_genes=True)
