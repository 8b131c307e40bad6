"""What every section of a study file shares."""

import re
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo, model_validator


class Settings(BaseModel):
    """Rejects unknown keys. A field's docstring becomes its line in the reference page."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def blank_is_default(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return {key: value for key, value in given.items() if value is not None}
        return {} if given is None else given


Section = TypeVar("Section", bound=Settings)


def laid_over(below: Section, above: Section) -> Section:
    """`below`, with each key that `above` states."""
    return below.model_copy(update={key: getattr(above, key) for key in above.model_fields_set})


def as_list(given: Any) -> Any:
    return [given] if isinstance(given, str | int | float | Path) else given


def compiled(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression ({error})") from None


def beside_study(path: Path, info: ValidationInfo) -> Path:
    """Relative paths start from the study file's folder, given as validation context."""
    folder = (info.context or {}).get("folder", Path.cwd())
    return (folder / path.expanduser()).absolute()


UserPath = Annotated[Path, AfterValidator(beside_study)]
# These names become file names and wildcards.
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,59}$")]
