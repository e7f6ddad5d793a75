"""What the two accessibility analyses can be told."""

from typing import Literal, get_args

from pydantic import Field, field_validator

from analytics.parameters import AnalysisParameters
from graphstore.errors import nearest_name
from graphstore.parameters import Names, Variant

TREATMENTS = ("female_ratio", "white_ratio", "bachelor_ratio", "income", "disability_ratio")
COVARIATES = (*TREATMENTS, "young_ratio", "old_ratio")
EVALUATIONS = ("convergence", "proximity", "projection", "top_places", "prediction", "none")

Level = Literal["block_group", "tract"]
AREA_LEVELS: tuple[Level, ...] = get_args(Level)


class AccessParameters(AnalysisParameters):
    treatment: Names = Field(default=(), max_length=30)
    """Area property whose effect is wanted; by default female, white, bachelor and disability ratios, and income."""
    covariate: Names = Field(default=(), max_length=30)
    """Area property to hold equal; by default the five default treatments and the two age shares."""
    category: Names = Field(default=(), max_length=50)
    """NAME or NAME=CATEGORY or NAICS,…; by default the paper's four, or without NAICS the four most visited."""
    period: dict[str, str] = Field(default={}, max_length=2)
    """NAME=FROM..TO. Visits are those of the first period; a second gives their reduction."""
    source: Literal["visits", "patterns"] | None = None
    """Which flows to use, where the city has both."""
    kernel_km: float = Field(default=4.0, ge=0, le=100)
    """Distance up to which the intervals let areas resemble each other; 0 treats them as independent."""
    min_overlap: float = Field(default=0.5, ge=0, le=1)
    """Share of areas that must have a close match for an effect to be estimated."""


class GapParameters(AccessParameters):
    outcome: Names = Field(default=(), max_length=100)
    """visits_per_100[:CATEGORY], visit_reduction, share:CATEGORY, lifestyle:NAME or an area property."""
    level: Level | None = None
    """Unit of analysis; by default block groups, or tracts for what is known only by tract."""
    lifestyles: Variant | None = None
    """The --name of the lifestyles run from which a lifestyle:NAME comes, if it has one."""
    pairs: bool = False
    """Also store the matched pairs on the run."""


class CraneParameters(AccessParameters):
    sampler: Literal["memory", "cypher"] = "memory"
    """Where the walks are drawn."""
    variant: Literal["propensity", "paper"] = "propensity"
    """Draw alternatives from areas adjacent in propensity, or as the paper does from identical covariate quintiles."""
    walks: int = Field(default=200_000, ge=1_000, le=2_000_000)
    """Walks per category; a tenth as many again are held out to choose the best training step."""
    dimensions: int = Field(default=64, ge=2, le=512)
    """Length of the embeddings."""
    stratum_size: int = Field(default=20, ge=2, le=1_000)
    """Areas adjacent in propensity from which an alternative is drawn."""
    max_steps: int = Field(default=300, ge=1, le=10_000)
    """Most training steps; training ends sooner when the held-out loss stops falling."""
    level_penalty: float = Field(default=0.01, ge=0, le=100)
    """Weight of the squared distances between adjacent levels of a feature."""
    spatial_penalty: float = Field(default=0.0001, ge=0, le=100)
    """Weight of the squared distances between nearby block groups."""
    spatial_km: float = Field(default=2.5, ge=0.01, le=100)
    """Distance under which block groups are nearby."""
    shrinkage: float = Field(default=0.1, ge=0, le=100)
    """Pull of POIs and block groups towards zero, in walks; the paper has none."""
    evaluate: Names = ("convergence", "proximity", "projection", "top_places")
    """Evaluation to store: convergence, proximity, projection, top_places, prediction, or none."""
    splits: int = Field(default=5, ge=1, le=100)
    """80/20 splits of the prediction task."""
    top: int = Field(default=10, ge=1, le=1_000)
    """POIs to list for each category and feature level."""
    transfer_from: str | None = None
    """Another city on which to fit embeddings and regressor, to predict this one."""

    @field_validator("evaluate")
    @classmethod
    def _known_evaluations(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            if name not in EVALUATIONS:
                raise ValueError(f"there is no evaluation {name!r}. {nearest_name(name, EVALUATIONS)}")
        return names
