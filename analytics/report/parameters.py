"""What the report can be told."""

from pydantic import Field

from graphstore.parameters import Parameters

SUFFIXES = (".html", ".htm")


class ReportParameters(Parameters):
    title: str | None = Field(default=None, min_length=1, max_length=200)
    """Heading of the report; the city's name if not given."""
    person_level: bool = False
    """Add the two figures that show individuals: the network, and homes at random points in their areas."""
