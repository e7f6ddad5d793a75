"""What an embedding can be told."""

from pydantic import Field

from analytics.parameters import AnalysisParameters


class EmbeddingParameters(AnalysisParameters):
    dimensions: int = Field(default=128, ge=2, le=1024)
    """Length of a vector."""
    walks: int = Field(default=40, ge=1, le=10_000)
    """Walks per node. LINE and LocationTrails learn from as many tokens; BiNE makes as many passes over the edges."""
    walk_length: int = Field(default=20, ge=2, le=1000)
    """Nodes in a walk."""
    window: int = Field(default=5, ge=1, le=100)
    """Most steps between a node and its context."""
    negatives: int = Field(default=5, ge=1, le=50)
    """Negative samples per pair of a node and its context."""
    p: float = Field(default=1.0, ge=0.1, le=10)
    """node2vec's return parameter: above 1, a walk seldom steps back."""
    q: float = Field(default=0.5, ge=0.1, le=10)
    """node2vec's in-out parameter: below 1, a walk moves outwards."""
