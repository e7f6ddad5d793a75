"""How pings are read."""

from typing import Literal

from pydantic import Field

from graphstore.reading.options import ReadOptions


class PingOptions(ReadOptions):
    user_from: Literal["file", "folder"] | None = None
    """Take each person's id from the name of the file, or of its folder, and not from a column."""
    max_accuracy_m: float = Field(default=100, gt=0, le=1e8)
    """Drop pings whose stated accuracy is worse than this many metres."""
