"""Validated options, with errors that name the key and the fix."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from agqbench.support.errors import AgqbenchError, unknown_name


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as invalid:
            # A misspelt key also shows up as a missing one; the misspelling is the cause.
            problem = min(invalid.errors(), key=lambda found: found["type"] != "extra_forbidden")
        key = str(problem["loc"][0]) if problem["loc"] else ""
        if problem["type"] == "extra_forbidden":
            raise AgqbenchError(unknown_name("key", key, cls.model_fields))
        if problem["type"] == "missing":
            raise AgqbenchError(f"the key {key!r} is required. Add it.")
        reason = problem["msg"].removeprefix("Value error, ")
        if problem["type"] != "value_error":
            reason = f"{reason[0].lower()}{reason[1:]}, not {problem['input']!r:.60}."
        raise AgqbenchError(f"{key}: {reason}" if key else reason)
