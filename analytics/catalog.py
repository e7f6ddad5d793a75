"""The analyses and the kinds of load by name. The command line and the study file both start here."""

from typing import TYPE_CHECKING, Any, NamedTuple

import analytics
from analytics.access.parameters import CraneParameters, GapParameters
from analytics.communities.parameters import CommunityParameters
from analytics.lifestyles.parameters import LifestyleParameters
from analytics.traces.parameters import PingParameters
from graphstore.errors import InputError
from graphstore.loading.options import KINDS, LoadOptions
from graphstore.parameters import Parameters

if TYPE_CHECKING:
    from analytics.result import Result
    from graphstore import City, Ledger
    from graphstore.reading.files import Source


class Analysis(NamedTuple):
    function: str
    """Its name in `analytics`, which imports it only when it is run."""
    parameters: type[Parameters]
    summary: str
    pools_cities: bool = False

    def run(self, cities: list["City"], given: dict[str, Any]) -> "Result":
        if len(cities) > 1 and not self.pools_cities:
            raise InputError("This analysis takes one city at a time.")
        return getattr(analytics, self.function)(cities if self.pools_cities else cities[0], **given)


ANALYSES = {
    "communities": Analysis("find_communities", CommunityParameters, "Find who shares places with whom."),
    "lifestyles": Analysis("find_lifestyles", LifestyleParameters, "Find the behaviours that make up lives.", True),
    "gaps": Analysis("find_gaps", GapParameters, "Estimate who reaches what, by propensity matching.", True),
    "crane": Analysis("train_crane", CraneParameters, "Embed areas, places and features by counterfactual walks."),
}

LOADS: dict[str, type[Parameters]] = {**dict.fromkeys(KINDS, LoadOptions), "pings": PingParameters}


def load(city: "City", kind: str, sources: "list[Source]", given: dict[str, Any]) -> "Ledger":
    return analytics.load_pings(city, *sources, **given) if kind == "pings" else city.load(kind, *sources, **given)
