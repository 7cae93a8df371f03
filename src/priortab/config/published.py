"""The catalogue of published results, which `references` takes by name. It is kept in resources/published.yaml."""

import re
from dataclasses import dataclass, fields
from functools import cache
from typing import Any

import yaml

from priortab.paths import ROOT

MSIGDB_PREFIX = "msigdb_"


@dataclass(frozen=True)
class PublishedResult:
    """One published signature or table of statistics. What describes it is model-labelled."""

    name: str
    meaning: str
    direction: str  # what a high score goes with, in words; "" for a list of genes with no signs
    cohorts: str  # those that it was computed on, in words
    citation: str
    licence: str
    source: str  # its file, in the catalogue of sources
    reader: str  # a key of READERS in sources/published/readers.py
    is_citation_checked: bool = False  # whether the files of its source give the same DOI or PMID
    member: str = ""  # its part of that file
    keywords: str = ""  # further words that a search finds it by
    high: str = ""  # a pattern for the labels of the class in which its score is high
    low: str = ""  # and for those of the other class
    risk: int = 0  # 1 if a high score means shorter survival, -1 if longer, and 0 if it does not say
    identified_by: str = ""  # a pattern for the accessions and names of its cohorts
    tcga_project: str = ""  # such as LUAD, if it was computed on that project of TCGA and on no other
    sample_ranges: tuple[tuple[int, int], ...] = ()  # the first and last GSM numbers of some of those
    sample_list: str = ""  # the source that lists its samples, if there is one

    @property
    def shown_citation(self) -> str:
        """The citation, marked if nothing has confirmed it."""
        return self.citation if self.is_citation_checked else f"{self.citation} [unverified]"

    @property
    def sources(self) -> list[str]:
        return [self.source, self.sample_list] if self.sample_list else [self.source]


@cache
def published_results() -> dict[str, PublishedResult]:
    """Return the entries by name, apart from MSigDB's, which only its file can list."""
    entries = map(_result, _entry_keys())
    return {entry.name: entry for entry in entries}


def find_published(name: str) -> PublishedResult | None:
    """Return the entry of this name, in any letter case. Whether MSigDB has a set shows when its file is read."""
    name = name.lower()
    if not re.fullmatch(rf"{MSIGDB_PREFIX}\w+", name):
        return published_results().get(name)
    stem, catalogue = name.removeprefix(MSIGDB_PREFIX).upper(), _catalogue()
    known = [marks for start, marks in catalogue["msigdb_cohorts"].items() if stem.startswith(start)]
    return _result(_filled(stem, catalogue["msigdb"] | {"identified_by": "|".join(known)}))


def published_files() -> dict[str, dict[str, Any]]:
    """Return the downloads behind the entries, with the keys of resources/sources.yaml."""
    files = {}
    for keys in (*_entry_keys(), _filled("", _catalogue()["msigdb"])):
        commit = re.search(r"/([0-9a-f]{7})[0-9a-f]{33}/", keys["url"])
        about = {
            "title": keys["title"],
            "version": f"commit {commit[1]}" if commit else keys["version"],
            "licence": keys["licence"],
            "citation": keys.get("credit", keys["citation"]),
        }
        files[keys["source"]] = about | {
            key: keys[key] for key in ("url", "sha256", "mentions") if key in keys
        }
        if keys["sample_list"]:
            files[keys["sample_list"]] = about | {"url": keys["samples_url"], "mentions": "gsm_name"}
    return files


@cache
def tcga_projects() -> dict[str, str]:
    """Return the TCGA project of each tissue source site, which is a barcode's second part."""
    return {site: project for project, sites in _catalogue()["tcga_sites"].items() for site in sites.split()}


@cache
def _catalogue() -> dict[str, Any]:
    # Every run reads it, and the C parser is ten times as fast.
    return yaml.load((ROOT / "resources" / "published.yaml").read_bytes(), yaml.CSafeLoader)


@cache
def _entry_keys() -> list[dict[str, Any]]:
    entries = []
    for collection in _catalogue()["collections"]:
        plain: dict[str, Any] = {key: {} for key in collection.get("plain_entries", "").split()}
        for key, own_keys in (collection["entries"] | plain).items():
            entries.append(_filled(key, collection["shared"] | own_keys))
    return entries


def _filled(key: str, keys: dict[str, Any]) -> dict[str, Any]:
    """Fill in an entry's templates, and the keys that follow from others."""
    keys = {"key": key, "name": key} | keys
    filled = {name: text.format(**keys) if isinstance(text, str) else text for name, text in keys.items()}
    name = filled["name"].lower()
    sample_list = f"{name}_samples" if filled.get("samples_url") else ""
    return {"source": name, "sample_list": sample_list} | filled | {"name": name}


def _result(keys: dict[str, Any]) -> PublishedResult:
    outcomes = [_catalogue()["outcomes"][name] for name in keys.get("goes_with", [])]
    high = [keys.get("words", ""), *(outcome["high"] for outcome in outcomes)]
    identifiers = keys.get("identified_by", "").split("|")
    keys = keys | {
        "high": "|".join(filter(None, high)),
        "low": "|".join(filter(None, (outcome["low"] for outcome in outcomes))),
        "risk": sum(outcome.get("risk", 0) for outcome in outcomes),
        "sample_ranges": tuple(
            tuple(numbers) for series, numbers in _catalogue()["series"].items() if series in identifiers
        ),
    }
    return PublishedResult(
        **{field.name: keys[field.name] for field in fields(PublishedResult) if field.name in keys}
    )
