"""An experiment's `references`: earlier studies of the same outcome."""

import re
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import model_validator

from priortab.config.published import find_published, published_results
from priortab.config.section import Name, Section
from priortab.errors import suggestion

OTHER_TYPES = "other_types"
TYPE_KEYS = {"gdsc": "cancer_type", "pdxe": "tumour_type"}  # each also names a column of the reader's samples


class ReferenceConfig(Section):
    """One earlier study. A bare text is an experiment's name, a published result's, `other_types` or a path."""

    name: Name
    """What the report calls it. By default it is named after its experiment or file."""
    experiment: Name | None = None
    """An experiment on a related cohort, with the same kind of outcome. It is read, and need not be run."""
    path: str | None = None
    """A table of effects, a list of genes, a saved model, or another priortab config or its folder."""
    published: str | None = None
    """A name from `priortab published`."""
    learn: bool = True
    """Whether `joint` may learn from it. Either way, every model is compared with its own score."""
    column: str | None = None
    """A table's column of signed effects, where the headings do not tell."""
    higher_in: str | None = None
    """Where its score is high: a class, `high_risk`, `low_risk`, `high_values` or `low_values`."""
    drop_shared: bool = False
    """Leave out an experiment's samples that are also in this cohort. Otherwise they stop the run."""
    other_patients: bool = False
    """Use a published result although this cohort's IDs or file names are those of its cohorts."""
    across_species: bool = False
    """Use a study of mice for a cohort of humans, or the reverse, by one-to-one orthologues."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if [self.experiment, self.path, self.published].count(None) != 2:
            raise ValueError("give either `experiment`, `path` or `published`")
        if self.published is not None and not find_published(self.published):
            hint = suggestion(self.published, published_results())
            hint = hint if hint.endswith("?") else "search with `priortab published WORDS`"
            raise ValueError(f'there is no published result "{self.published}"; {hint}')
        if self.published and self.column:
            raise ValueError("`column` is for a table of your own; remove it")
        if self.experiment and (self.column or self.higher_in):
            raise ValueError("`column` and `higher_in` are for a table; remove them")
        return self

    @property
    def source_names(self) -> list[str]:
        """The downloads that a published result needs."""
        entry = find_published(self.published or "")
        return entry.sources if entry else []


def with_references_named(config: Mapping[str, Any]) -> dict[str, Any]:
    """Write a config's references in full. Those that need a cohort of their own become experiments."""
    config = dict(config)
    experiments = config.get("experiments")
    if not isinstance(experiments, dict) or not any(
        isinstance(entry, dict) and entry.get("references") for entry in experiments.values()
    ):
        return config
    config = deepcopy(config) | {"run": config.get("run") or list(experiments)}
    for entry in list(config["experiments"].values()):
        if isinstance(entry, dict) and (written := entry.get("references")):
            entry["references"] = [
                _in_full(reference, entry, config)
                for reference in (written if isinstance(written, list) else [written])
            ]
    return config


def _in_full(written: Any, entry: dict[str, Any], config: dict[str, Any]) -> Any:
    if isinstance(written, str):
        is_experiment = written in config["experiments"] or written == OTHER_TYPES
        written = {"experiment" if is_experiment else "path": written}
    if not isinstance(written, dict):
        return written
    path = Path(str(written.get("path", ""))).expanduser()
    if find_published(str(path)) and not path.exists():
        written = written | {"published": str(path), "path": None}
    if written.get("published"):
        return {"name": "_".join(re.findall(r"[a-z0-9]+", str(written["published"]).lower()))[:64]} | written
    stem = path.parent.resolve().name if path.stem == "config" else path.name.partition(".")[0]
    default = "_".join(re.findall(r"[A-Za-z0-9]+", stem))[:40] or "reference"
    reference = {"name": written.get("experiment") or default} | written
    if written.get("experiment") == OTHER_TYPES and OTHER_TYPES not in config["experiments"]:
        return reference | {"experiment": _add(config, *_other_types(entry, config)), "drop_shared": True}
    other = path / "config.yaml" if path.is_dir() else path
    if "path" in written and other.suffix in (".yaml", ".yml") and other.is_file():
        name = _add(config, *_imported(other, written.get("experiment")))
        return reference | {"experiment": name, "path": None}
    return reference


def _add(config: dict[str, Any], dataset: dict[str, Any], entry: dict[str, Any]) -> str:
    """Add an experiment that is only read, and return its name. One that several name is added once."""
    entry = entry | {"graph": "none", "mask": "walks", "models": [], "enrichment": [], "references": []}
    for key in ("transfer", "studies", "settings", "importance", "bundles"):
        entry.pop(key, None)
    for number in range(1, len(config["experiments"]) + 2):
        name = f"reference_{number}"
        new = entry | {"dataset": name}
        if (config["datasets"].get(name, dataset), config["experiments"].get(name, new)) == (
            dataset,
            new,
        ):
            break
    config["datasets"][name], config["experiments"][name] = dataset, new
    return name


def _other_types(entry: dict[str, Any], config: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    dataset = config.get("datasets", {}).get(str(entry.get("dataset")), {})
    if not dataset.get(key := TYPE_KEYS.get(dataset.get("reader"), "")):
        raise ValueError(
            f"references: {OTHER_TYPES} is for one cancer type of GDSC or PDXE; for a screen of your own, name an "
            "experiment on all its samples, with `batch` set to the type, as {experiment: NAME, drop_shared: true}"
        )
    return dataset | {key: None}, entry | {"batch": key, "covariates": [], "splits": {}}


def _imported(file: Path, name: str | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """Read the dataset and the entry of one experiment of another config."""
    try:
        other = yaml.safe_load(file.read_bytes())
        (entry,) = [other["experiments"][name]] if name else other["experiments"].values()
        return _rebased(other["datasets"][entry["dataset"]], file.parent), entry
    except (yaml.YAMLError, KeyError, TypeError, ValueError, AttributeError):
        raise ValueError(
            f"references: {file} must be a config with one experiment, on one dataset; if it has several, name one "
            "as {path: FILE, experiment: NAME}, and of an experiment on several cohorts, give a saved model"
        ) from None


def _rebased(section: Any, folder: Path) -> Any:
    """Make a section's paths start from its config's folder."""
    if isinstance(section, list):
        return [_rebased(part, folder) for part in section]
    if not isinstance(section, dict):
        return section
    return {
        key: str(folder / Path(value).expanduser())
        if key in ("path", "gene_map")
        and isinstance(value, str)
        and (folder / Path(value).expanduser()).exists()
        else _rebased(value, folder)
        for key, value in section.items()
    }
