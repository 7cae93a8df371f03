"""What every section of the config has in common."""

from collections.abc import Collection
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    StringConstraints,
    ValidationError,
    model_validator,
)

from priortab.errors import InputError, suggestion
from priortab.findings import check_accepted

# Names become folders and Snakemake wildcards.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$")]
AcceptedKinds = Annotated[
    list[str],
    BeforeValidator(lambda written: [written] if isinstance(written, str) else written),
    AfterValidator(check_accepted),
]


class Section(BaseModel):
    """A frozen group of settings that refuses unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _name_the_nearest_key(cls, written: Any) -> Any:
        if isinstance(written, dict):
            for key in written:
                if key not in cls.model_fields:
                    raise ValueError(f'unknown key "{key}"; {suggestion(str(key), cls.model_fields)}')
        return written

    def plain(self, *keys: str) -> dict[str, Any]:
        """Return the settings (all, or those named) as key-sorted plain values, which is what rules compare."""
        return dict(sorted(self.model_dump(mode="json", include=set(keys) or None).items()))


SectionType = TypeVar("SectionType", bound=Section)


def validated(section: type[SectionType], keys: object, *parents: str) -> SectionType:
    """Validate keys as a section, or raise an InputError that names each mistake under its `parents`."""
    try:
        return section.model_validate(keys)
    except ValidationError as error:
        raise InputError(explain(error, *parents)) from None


def require(key: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise InputError(f'{key}: "{name}" is not defined; {suggestion(name, known)}')


def explain(error: ValidationError, *parents: str) -> str:
    """Write a line for each mistake, starting with its key."""
    lines = []
    for mistake in error.errors():
        key = ".".join(
            str(part) for part in (*parents, *mistake["loc"]) if not str(part).startswith(("[", "function-"))
        )
        if mistake["type"] == "missing":
            cause = "this key is required; add it"
        elif mistake["type"] == "string_pattern_mismatch" and "sha256" not in key:
            cause = f'"{mistake["input"]}" cannot be a name; use up to 64 letters, digits, - and _'
        elif mistake["type"] == "value_error":
            cause = mistake["msg"].removeprefix("Value error, ")
        else:
            cause = f"{mistake['msg'].replace('Input should', 'should')}, not {mistake['input']!r}"
        lines.append(f"{key}: {cause}" if key else cause)
    return "\n".join(lines)
