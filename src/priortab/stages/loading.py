"""From what the user wrote to checked settings."""

from collections.abc import Mapping
from typing import Any

import yaml

from priortab.config.section import validated
from priortab.models.settings import Settings
from priortab.paths import ROOT


def load_settings(written: Mapping[str, Any]) -> Settings:
    """Validate a config. One with no `datasets` adjusts the embedded example; any other stands alone."""
    merged = dict(written)
    if "datasets" not in written:
        from snakemake.utils import update_config

        update_config(merged := yaml.safe_load((ROOT / "config" / "config.yaml").read_bytes()), written)
    if isinstance(merged.get("run"), str):  # as `--config run=er_status` gives it
        merged["run"] = [merged["run"]]
    return validated(Settings, merged)
