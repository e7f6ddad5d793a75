"""What the synthetic city can be told."""

from typing import Literal, NamedTuple, Self

from pydantic import Field, model_validator

from analytics.parameters import Seed
from graphstore.parameters import Parameters

MIN_CATEGORIES = 72


class Scale(NamedTuple):
    people: int
    block_groups: int
    places: int
    communities: int
    behaviors: int
    reach: int


SIZES = {
    "tiny": Scale(people=300, block_groups=144, places=400, communities=4, behaviors=4, reach=6),
    "small": Scale(people=2_000, block_groups=784, places=1_500, communities=8, behaviors=6, reach=8),
    "medium": Scale(people=10_000, block_groups=3_136, places=12_000, communities=12, behaviors=8, reach=16),
    "large": Scale(people=100_000, block_groups=14_000, places=125_000, communities=18, behaviors=12, reach=36),
}


class SynthParameters(Parameters):
    size: Literal["tiny", "small", "medium", "large"] = "small"
    """300, 2,000, 10,000 or 100,000 people, in a city to match."""
    seed: Seed = 0
    """Seed of every random draw."""
    people: int | None = Field(default=None, ge=1, le=500_000)
    """People in the sample; set by the size if not given."""
    block_groups: int | None = Field(default=None, ge=36, le=50_000)
    """Block groups, four to a tract; set by the size if not given."""
    places: int | None = Field(default=None, ge=MIN_CATEGORIES, le=500_000)
    """Points of interest; set by the size if not given."""
    communities: int | None = Field(default=None, ge=1, le=100)
    """Planted communities; set by the size if not given."""
    behaviors: int | None = Field(default=None, ge=1, le=36)
    """Planted behaviours; set by the size if not given."""
    reach: int | None = Field(default=None, ge=1, le=100)
    """Most places of one category group that a block group visits; set by the size if not given."""
    categories: int = Field(default=MIN_CATEGORIES, ge=MIN_CATEGORIES, le=500)
    """Categories of place."""
    pings: bool = False
    """Also write the GPS pings behind the visits."""

    @property
    def scale(self) -> Scale:
        """The size's numbers, with those that were given in their place."""
        return SIZES[self.size]._replace(**self.model_dump(include=set(Scale._fields), exclude_none=True))

    @model_validator(mode="after")
    def _every_category_has_a_place(self) -> Self:
        if self.scale.places < self.categories:
            raise ValueError(f"{self.categories} categories need as many places or more: raise places")
        return self
