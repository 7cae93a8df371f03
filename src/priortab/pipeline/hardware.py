"""Where a job computes."""

import logging

log = logging.getLogger(__name__)


def device_for(gpus: int) -> str:
    """The GPU that the job was given, if torch can reach it, and otherwise the CPU."""
    if gpus:
        import torch

        if torch.cuda.is_available():
            log.info("device: %s", torch.cuda.get_device_name())
            return "cuda"
        logging.getLogger("priortab.progress").warning(
            "this build of torch cannot reach the GPU; using the CPU"
        )
    log.info("device: CPU")
    return "cpu"
