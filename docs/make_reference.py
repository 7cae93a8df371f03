"""Writes api.md from the docstrings, and config.md from the config's models. `make reference` runs it."""

import ast
import inspect
import json
import re
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from types import FunctionType
from typing import Any, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

import priortab
from priortab.config.datasets import READERS, AnyDataset
from priortab.config.settings import Config
from priortab.config.variants import BUILT_IN_VARIANTS, Variant
from priortab.models.registry import MODELS
from priortab.prediction.saved import SavedModel
from priortab.prediction.scoring import Prediction

NOTICE = "<!-- Generated from the code by `make reference`. Edit the docstrings, not this page. -->"
TYPES = {"string": "text", "object": "mapping", "array": "list"}
FIRST = ("study", "Result", "load_model")


def link(heading: str, text: str = "") -> str:
    return f"[{text or f'`{heading}`'}](#{re.sub(r'[^a-z0-9_ -]', '', heading.lower()).replace(' ', '-')})"


def first_mentions(items: dict[str, Any], heading: str, seen: dict[Any, str]) -> tuple[list[str], list[str]]:
    """The names whose items are new, and lines that say under which earlier headings the others stand."""
    by_heading: dict[str, list[str]] = {}
    for name, item in items.items():
        by_heading.setdefault(seen.setdefault((name, item), heading), []).append(name)
    return by_heading.pop(heading, []), [
        f"As under {link(earlier)}: {', '.join(f'`{name}`' for name in names)}."
        for earlier, names in by_heading.items()
    ]


@cache
def field_docstrings(model: type) -> dict[str, str]:
    """Its own fields'. Pydantic could read them, but would do so at the start of every job."""
    body = ast.parse(inspect.getsource(model)).body[0].body
    return {
        field.target.id: " ".join(after.value.value.split())
        for field, after in pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }


def describe(model: type[BaseModel], key: str) -> str:
    """A field that only changes a default keeps its parent's description."""
    parents = (each for each in model.__mro__ if each.__module__.startswith("priortab."))
    return next((field_docstrings(each)[key] for each in parents if key in field_docstrings(each)), "")


def nested(annotation: Any, path: str) -> Iterator[tuple[str, type[BaseModel]]]:
    """The sections that a field holds, with their paths."""
    if annotation is AnyDataset:
        yield from ((f"{path} with reader: {name}", model) for name, model in READERS.items())
    elif get_origin(annotation) is None and inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        kind = annotation.model_fields.get("kind")
        yield (f"{path} with kind: {kind.default}" if kind else path), annotation
    else:
        for each in get_args(annotation):
            yield from nested(each, f"{path}.NAME" if get_origin(annotation) is dict else path)


def sections(heading: str = "", model: type[BaseModel] = Config) -> list[tuple[str, type[BaseModel]]]:
    """Every section with its heading, in the config's order. One that recurs is listed where it first appears."""
    found = {model: heading or "top level"}
    for key, field in model.model_fields.items():
        for inner in nested(field.annotation, f"{heading.partition(' with ')[0]}.{key}".lstrip(".")):
            for name, each in sections(*inner):
                is_taken = name in found.values()
                found.setdefault(each, f"{name} with {inner[0].partition(' with ')[2]}" if is_taken else name)
    return [(name, each) for each, name in found.items()]


def all_sections() -> list[tuple[str, type[BaseModel]]]:
    models = [(f"models.{name}", entry.load().Settings) for name, entry in MODELS.items()]
    return [*sections(), ("models.NAME", Variant), *models]


def values_of(schema: dict[str, Any], headings: dict[str, str]) -> str:
    """What a key takes, from its JSON schema."""
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        choices = [each for each in choices if each.get("type") != "null"]
        return " or ".join(dict.fromkeys(values_of(each, headings) for each in choices))
    if "$ref" in schema:
        heading = headings.get(schema["$ref"].rpartition("/")[2], "datasets.NAME with reader: files")
        return link(heading, "section") if " with kind" not in heading else link(heading, heading.split()[-1])
    if "enum" in schema or "const" in schema:
        return ", ".join(f"`{each}`" for each in schema.get("enum") or [schema["const"]])
    inner = schema.get("items") or next(iter(schema.get("patternProperties", {}).values()), None)
    inner = inner or schema.get("additionalProperties")
    kind = TYPES.get(schema.get("type", ""), schema.get("type", "anything"))
    if isinstance(inner, dict):
        return f"{kind} of {values_of(inner, headings)}"
    return kind


def as_yaml(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else json.dumps(value).replace('"', "")


def default_of(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    is_blank = isinstance(field.default, BaseModel) or field.default in (None, "", [], {})
    return "" if is_blank else f"`{as_yaml(field.default)}`"


def takes(values: str, default: str) -> str:
    """A default shows its own type, so only choices are listed beside it."""
    is_plain = default.startswith("`") and values in ("boolean", "integer", "number", "text")
    return default if is_plain else "; ".join(filter(None, [values, default]))


def config_page() -> Iterator[str]:
    yield "# Config reference"
    yield (
        "Each key is followed by its default, or else by what it takes; it is optional unless marked. "
        "[config/README.md](../config/README.md) says how a config is written."
    )
    listed = all_sections()
    headings = {model.__name__: heading for heading, model in listed}
    seen: dict[Any, str] = {}
    for heading, model in listed:
        yield f"## `{heading}`"
        keys = {}
        for key, schema in model.model_json_schema()["properties"].items():
            if key not in ("reader", "kind"):  # the heading gives it
                keys[key] = values_of(schema, headings), describe(model, key)
        defaults = {key: default_of(model.model_fields[key]) for key in keys}
        new, repeated = first_mentions(keys, heading, seen)
        earlier = {key: dict(listed)[seen[key, keys[key]]].model_fields[key] for key in keys}
        changed = [
            f"`{key}` {defaults[key] or 'none'}" for key in keys if defaults[key] != default_of(earlier[key])
        ]
        lines = [f"- **`{key}`** ({takes(keys[key][0], defaults[key])}): {keys[key][1]}" for key in new]
        repeated += [f"Other defaults here: {', '.join(changed)}."] if changed else []
        yield from filter(None, ["\n".join(lines), " ".join(repeated)]) if keys else ["It has no settings."]
    yield "## Built-in variants"
    variants = [f"| `{name}` | `{as_yaml(keys)}` |" for name, keys in BUILT_IN_VARIANTS.items()]
    yield "\n".join(["| Name | Keys |", "|---|---|", *variants])


def public() -> dict[str, Any]:
    """The package's names, and the classes that its functions return."""
    named = {name: getattr(priortab, name) for name in (*FIRST, *priortab.__all__)}
    returned = {"SavedModel": SavedModel, "Prediction": Prediction}
    return {name: named[name] for name in FIRST} | returned | named


def members(cls: Any) -> dict[str, Any]:
    """A class's documented methods and properties, without those that it inherits from other libraries."""
    ours = [each for each in getattr(cls, "__mro__", ()) if each.__module__.startswith("priortab.")]
    return {
        name: member
        for each in reversed(ours)
        for name, member in vars(each).items()
        if isinstance(member, FunctionType | classmethod | property | cached_property)
        if member.__doc__ and not name.startswith("_")
    }


def summary(thing: Any) -> str:
    return " ".join((inspect.getdoc(thing) or "").partition("\n\n")[0].replace("``", "`").split())


def markdown(thing: Any, seen: set[str]) -> Iterator[str]:
    """From a docstring in numpydoc's style. Paragraphs and entries that an earlier one had are left out."""
    text, *parts = re.split(r"^(\w+)\n-{3,}\n", inspect.getdoc(thing).replace("``", "`"), flags=re.MULTILINE)
    yield from unseen(text.strip().split("\n\n"), seen)
    for title, text in zip(parts[::2], parts[1::2], strict=True):
        if title == "Attributes" or (title == "Parameters" and is_called(thing)):
            entries = re.findall(r"^(\S.*?)(?: : .*)?$((?:\n +.*)*)", text, flags=re.MULTILINE)
            lines = unseen([f"- `{name}`: {' '.join(body.split())}" for name, body in entries if body], seen)
            yield from [f"**{title}**", "\n".join(lines)] if lines else []


def unseen(texts: list[str], seen: set[str]) -> list[str]:
    new = [text for text in texts if text not in seen]
    seen.update(new)
    return new


def is_called(thing: Any) -> bool:
    return inspect.isfunction(thing) or hasattr(thing, "fit")


def call(name: str, thing: Any) -> str:
    parameters = inspect.signature(thing).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name not in ("self", "cls")]
    return f"{name}{inspect.Signature(bare)}"


def api_page() -> Iterator[str]:
    yield "# API reference"
    yield (
        "[python.md](python.md) shows these at work. What several classes share is described where it first appears, "
        "and `help()` gives each method's parameters and an example. The `options` of a prediction are [those of a "
        "config](config.md#predictionsname)."
    )
    seen: set[str] = set()
    for name, thing in public().items():
        yield f"## `{name}`"
        if is_called(thing):
            yield f"```text\npriortab.{call(name, thing)}\n```"
        yield from markdown(thing, seen)
        lines = []
        for each in members(thing):
            member = getattr(thing, each)
            head = each if isinstance(member, property | cached_property) else call(each, member)
            lines.append(f"- `{head}`: {summary(member)}")
        if lines := unseen(lines, seen):
            yield from ["**Methods**", "\n".join(lines)]


def pages() -> dict[str, str]:
    made = {"api.md": api_page(), "config.md": config_page()}
    return {name: "\n\n".join([NOTICE, *parts]) + "\n" for name, parts in made.items()}


if __name__ == "__main__":
    for name, text in pages().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8")
