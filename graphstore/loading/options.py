"""What a load can be told."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from graphstore.parameters import Names, Parameters
from graphstore.reading.options import ReadOptions

KINDS = ("areas", "places", "people", "visits", "patterns", "panel")


class HomeRule(Parameters):
    """The city keeps what it was last told, since every later load rebuilds homes by the same rule."""

    night_start: int = Field(default=22, ge=0, le=23)
    """Local hour at which a night starts."""
    night_end: int = Field(default=6, ge=0, le=23)
    """Local hour at which a night ends."""
    min_nights: int = Field(default=2, ge=1, le=10_000)
    """Nights in one block group that make it a home."""
    night_visits: Literal["private", "any"] = "private"
    """Where a visit without a duration counts as a night: at private locations, or at any."""

    @model_validator(mode="after")
    def _night_has_hours(self) -> Self:
        if self.night_start == self.night_end:
            raise ValueError("A night must start and end at different hours")
        return self

    def over(self, stored: Mapping[str, Any]) -> "HomeRule":
        """The rule in a City's properties, with what the user has set here in its place."""
        told = {**stored, **self.model_dump(include=self.model_fields_set)}
        return HomeRule.of(**{name: told[name] for name in HomeRule.model_fields if name in told})


class LoadOptions(HomeRule, ReadOptions):
    replace: bool = False
    """Let a different value replace the stored one, for an area, a person or an untimed total."""
    private: Names = ()
    """A further category whose places are residential, and so never POIs."""
