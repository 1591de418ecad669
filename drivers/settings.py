"""The base of every table of settings."""

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """Frozen and validated; unknown keys, infinities and NaN are refused."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)
