"""What every analysis can be told."""

from typing import Annotated

from pydantic import Field

from graphstore.parameters import Parameters, Variant

Seed = Annotated[int, Field(ge=0, lt=2**31)]
Threads = Annotated[int | None, Field(ge=1, le=1024, exclude=True)]
"""They change no result, and so are no part of a run's record."""


class AnalysisParameters(Parameters):
    seed: Seed = 0
    """Seed of every random draw."""
    threads: Threads = None
    """Threads to use; all cores if not given."""
    name: Variant | None = None
    """Keep this run apart from others of its kind, under this name."""

    def named(self, key: str) -> str:
        return with_variant(key, self.name)


def with_variant(key: str, variant: str | None) -> str:
    """A result's key or property name, with the variant's name behind it if there is one."""
    return f"{key}_{variant}" if variant else key
