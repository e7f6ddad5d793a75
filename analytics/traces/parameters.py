"""The thresholds that turn pings into stays and visits."""

from typing import Literal

from pydantic import Field

from analytics.parameters import Threads
from graphstore.loading.options import HomeRule
from graphstore.parameters import Names, Numbers, Parameters
from graphstore.reading.pings_options import PingOptions


class StayRule(Parameters):
    """What counts as a stay."""

    rule: Literal["diameter", "hull"] = "diameter"
    """Bound the diameter of a stay's pings, or also the area of their convex hull."""
    roaming_distance_m: float = Field(default=100, ge=1, le=10_000)
    """The farthest that two pings of a stay are apart, in metres."""
    min_stay_minutes: float = Field(default=5, gt=0, le=10_080)
    """The shortest stay."""
    max_gap_minutes: float = Field(default=60, gt=0, le=525_600)
    """The longest time without a ping inside a stay."""
    max_hull_area_m2: float = Field(default=5_000, ge=1, le=1e8)
    """For the hull rule, the largest area that a stay's pings cover, in square metres."""


class StayParameters(PingOptions, StayRule):
    """From files to stays."""

    max_speed_kmh: float = Field(default=300, gt=0, le=1e6)
    """A ping that leaves the track faster than this, and is not followed there, is dropped."""
    min_pings: int = Field(default=0, ge=0, le=10**12)
    """Leave out people with fewer clean pings; the lifestyles paper has 2000."""
    threads: Threads = None
    """Threads to use on this machine; all cores if not given."""
    scheduler: str | None = Field(default=None, exclude=True)
    """The address of a Dask scheduler whose workers do the work."""
    work_dir: str | None = Field(default=None, exclude=True)
    """A folder for temporary files, about 24 bytes a ping. With a scheduler, every worker must see it."""
    part_size: int = Field(default=2_000_000, ge=100, le=10**9, exclude=True)
    """Pings that one thread holds at a time."""


class PingParameters(HomeRule, StayParameters):
    """From files to visits."""

    place_radius_m: float = Field(default=50, ge=0, le=10_000)
    """A stay outside every polygon goes to the nearest place within this many metres."""
    location_radius_m: float = Field(default=50, ge=10, le=10_000)
    """Other stays share a location if they lie within this many metres of its centre."""


class SensitivityParameters(PingParameters):
    """The values to try, one at a time, beside the given ones."""

    try_distance_m: Numbers = (50, 200)
    """Other roaming distances."""
    try_stay_minutes: Numbers = (10, 20)
    """Other shortest stays."""
    try_gap_minutes: Numbers = (15, 240)
    """Other longest gaps."""
    try_night: Names = ("20-8", "0-6")
    """Other nights, from one local hour to another."""
