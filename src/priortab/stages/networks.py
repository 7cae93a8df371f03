"""The files that name a network's insides, for a job that has a variant."""

from priortab.config.masks import GeneSetMask
from priortab.models.registry import MODELS
from priortab.stages.plan import Job
from priortab.stages.values import File


def unit_names(job: Job) -> File | None:
    """Return the table of the gene sets that the variant has units for, if it has any."""
    variant = job.variant_config
    if not (variant.mask and MODELS[variant.model].wired_by_mask):
        return None
    is_named = isinstance(job.settings.masks[variant.mask], GeneSetMask)
    return job.table("masks/{mask}", mask=variant.mask) if is_named else None


def attended_graph(job: Job) -> File | None:
    """Return the graph whose edges the variant attends over, if it does."""
    variant = job.variant_config
    return job.file("graph", graph=variant.graph) if variant.graph and MODELS[variant.model].attends else None
