"""What every section of a study file shares."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo, model_validator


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


def beside_study(path: Path, info: ValidationInfo) -> Path:
    """Relative paths start from the study file's folder, given as validation context."""
    folder = (info.context or {}).get("folder", Path.cwd())
    return (folder / path.expanduser()).absolute()


UserPath = Annotated[Path, AfterValidator(beside_study)]
