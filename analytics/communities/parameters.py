"""What the community study can be told."""

import pkgutil
import re
from itertools import product
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from analytics.communities import methods
from analytics.embedding.parameters import EmbeddingParameters
from graphstore.parameters import VARIANT, Names, Numbers

DEFAULT_METHOD = "deepwalk"
_FILES = [module.name for module in pkgutil.iter_modules(methods.__path__) if not module.name.startswith("_")]
METHODS = tuple(dict.fromkeys([DEFAULT_METHOD, *_FILES]))
"""The default comes first, since a report leads with the first method of a run."""
WALKING_METHODS = ("deepwalk", "node2vec")
SUGGESTION_CANDIDATES = (2, 4, 6, 8, 12, 16, 24, 32)
SUGGESTION_REFITS = 3
Clusterer = Literal["gmm", "kmeans", "bisecting"]


class CommunityParameters(EmbeddingParameters):
    method: Names = Field(
        default=(DEFAULT_METHOD,),
        min_length=1,
        description=f"{', '.join(METHODS)}, all, or NAME for your own vectors in embedding_NAME.",
    )
    k: int = Field(default=18, ge=2, le=1000)
    """Number of communities. Leiden finds its own."""
    weighted: bool = False
    """Weigh a link by its visits."""
    clusterer: Clusterer = "gmm"
    """How vectors become communities: Gaussian mixture, k-means or bisecting k-means."""
    sampler: Literal["memory", "cypher"] = "memory"
    """Where DeepWalk and node2vec take their steps. The walks are the same."""
    iterations: int = Field(default=1000, ge=1, le=100_000)
    """Gibbs sweeps of LDA."""
    restarts: int = Field(default=100, ge=1, le=10_000)
    """Random starts of BRIM."""
    metis_objective: Literal["cut", "volume"] = "cut"
    """What Metis minimises: edge cut or communication volume."""
    graclus_objective: Literal["normalized_cut", "ratio_association"] = "normalized_cut"
    """What Graclus optimises."""
    min_residents: int = Field(default=5, ge=2, le=100_000)
    """Fewest sampled people behind a tract's affinity or a row of the drill-down."""
    shuffles: int = Field(default=1000, ge=19, le=1_000_000)
    """Shuffles of the labels behind affinity's p-value."""
    without_homes: bool = True
    """Fit each method again without home locations, and give that affinity too."""
    sweep_k: Numbers = Field(default=(), max_length=100)
    """Further numbers of communities to score."""
    sweep_walks: Numbers = Field(default=(), max_length=10)
    """Walks per node to score DeepWalk and node2vec at."""
    sweep_walk_length: Numbers = Field(default=(), max_length=10)
    """Walk lengths to score DeepWalk and node2vec at."""
    sweep_window: Numbers = Field(default=(), max_length=10)
    """Windows to score DeepWalk and node2vec at."""
    stability: int = Field(default=0, ge=0, le=100)
    """Fit each method with this many further seeds, and give their agreement."""
    suggest_k: bool = False
    """Suggest a number of communities, by held-out likelihood and stability."""

    @field_validator("method")
    @classmethod
    def _spell_out(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            if not re.fullmatch(VARIANT, name):
                raise ValueError(f"a method's name is in lower case, such as {', '.join(METHODS)}")
            if name not in METHODS and (stem := name.partition("_")[0]) in METHODS:
                raise ValueError(f"{name!r} is kept for a variant of {stem}; give method {stem!r} and a name")
        return tuple(dict.fromkeys(one for name in names for one in (METHODS if name == "all" else [name])))

    @model_validator(mode="after")
    def _check_sweeps(self) -> Self:
        for field in ("k", "walks", "walk_length", "window"):
            for value in getattr(self, f"sweep_{field}"):
                type(self).of(**{field: value})
        if self.walk_grid and not set(self.method) & set(WALKING_METHODS):
            raise ValueError("A sweep over walks needs the method deepwalk or node2vec")
        return self

    @property
    def ks(self) -> list[int]:
        """Every number of communities that the run scores."""
        return sorted({self.k, *(self.sweep_k or (SUGGESTION_CANDIDATES if self.suggest_k else ()))})

    @property
    def refits(self) -> int:
        """Further seeds to fit each method with."""
        return self.stability or (SUGGESTION_REFITS if self.suggest_k else 0)

    @property
    def walk_grid(self) -> list[dict[str, int]]:
        """Every combination of the swept walk parameters."""
        sweeps = {"walks": self.sweep_walks, "walk_length": self.sweep_walk_length, "window": self.sweep_window}
        values = [swept or (getattr(self, field),) for field, swept in sweeps.items()]
        return [dict(zip(sweeps, one, strict=True)) for one in product(*values)] if any(sweeps.values()) else []

    def but(self, **changes: Any) -> Self:
        """These parameters with some changed."""
        return self.model_copy(update=changes)
