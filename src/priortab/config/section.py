"""What every section of the config has in common."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, StringConstraints, model_validator

from priortab.errors import suggestion

# Names become folders and Snakemake wildcards.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$")]


class Section(BaseModel):
    """A frozen group of settings that refuses unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _name_the_nearest_key(cls, given: Any) -> Any:
        if isinstance(given, dict):
            for key in given:
                if key not in cls.model_fields:
                    raise ValueError(f'unknown key "{key}"; {suggestion(str(key), cls.model_fields)}')
        return given

    def plain(self, *keys: str) -> dict[str, Any]:
        """The settings (all, or those named) as key-sorted plain values, which is what rules compare."""
        return dict(sorted(self.model_dump(mode="json", include=set(keys) or None).items()))
