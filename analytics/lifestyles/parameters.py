"""What the lifestyles study can be told."""

from typing import Literal, Self

from pydantic import Field, model_validator

from analytics.parameters import AnalysisParameters
from graphstore.parameters import Names

MAX_RANK = 64
LEADING_CATEGORIES = 7
"""So many categories describe a behaviour in a table or a figure."""


class LifestyleParameters(AnalysisParameters):
    k: int = Field(default=12, ge=2, le=MAX_RANK)
    """Number of behaviours."""
    restarts: int = Field(default=20, ge=1, le=1000)
    """Fits from random starts, of which the best is kept."""
    sample: int = Field(default=10_000, ge=MAX_RANK, le=2_000_000)
    """Most people of one city to fit on; the others are projected."""
    model: str | None = None
    """Apply the behaviours of this earlier run instead of fitting new ones."""
    period: str | None = None
    """Use only the visits in FROM..TO, in local dates."""

    min_minutes: float = Field(default=5, ge=0, le=10**6)
    """Shortest visit that counts."""
    max_minutes: float = Field(default=240, gt=0, le=10**6)
    """Longest visit that counts."""
    min_visits: int = Field(default=51, ge=1, le=10**9)
    """Fewest visits that a person needs."""
    min_categories: int = Field(default=5, ge=1, le=10**6)
    """Fewest categories that a person needs."""
    top_categories: int = Field(default=248, ge=2, le=5000)
    """Number of most visited categories to keep."""

    max_rank: int | None = Field(default=None, ge=3, le=MAX_RANK)
    """Compare every rank from min_rank to this one, and suggest one."""
    min_rank: int = Field(default=2, ge=2, le=MAX_RANK)
    """Lowest rank to compare."""
    holdouts: int = Field(default=20, ge=2, le=1000)
    """Rounds of bi-cross-validation for each rank."""
    lda: bool = False
    """Also fit LDA to the same people, and match its topics to the behaviours."""

    own_time: bool = False
    """Count a person's own time in the income mix of the places they visit, as the paper does."""
    shuffles: int = Field(default=10, ge=1, le=1000)
    """Shuffles of income for the baseline of integration."""
    reweight: Literal["none", "income", "tract"] = "none"
    """Weigh people so that the sample matches the residents by income quartile or by tract."""
    demographic: Names = Field(default=("density", "median_income", "black_ratio", "transit_ratio"), max_length=30)
    """Area property to control for; `income` stands in where there is no `median_income`."""
    outcome: Names = Field(default=(), max_length=100)
    """Tract property to regress on the tracts' mean weights."""
    min_residents: int = Field(default=5, ge=1, le=10**6)
    """Fewest sampled residents that a tract needs to enter a regression."""
    reference: str | None = None
    """Behaviour that the regressions leave out; the rarest if not given."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.min_minutes > self.max_minutes:
            raise ValueError("min_minutes is above max_minutes, so no visit would count")
        if self.max_rank and self.min_rank >= self.max_rank:
            raise ValueError("min_rank must be below max_rank")
        if self.name and self.name.split("_")[0] in ("entropy", "people", "shuffled"):
            raise ValueError(f"the name {self.name!r} would clash with a property of the main result: choose another")
        if self.model and (self.max_rank or self.lda):
            raise ValueError("max_rank and lda examine a new fit: leave them out, or leave out model")
        return self
