"""How stays, visits and homes change with one threshold at a time."""

import re
from dataclasses import dataclass

import pandas as pd

from analytics.traces.dwellings import with_durations
from analytics.traces.parameters import PingParameters, SensitivityParameters, StayRule
from analytics.traces.visits import Visits
from graphstore.arrays import among
from graphstore.errors import InputError
from graphstore.loading.homes import infer_homes
from graphstore.loading.options import HomeRule

THRESHOLDS = {
    "roaming_distance_m": "try_distance_m",
    "min_stay_minutes": "try_stay_minutes",
    "max_gap_minutes": "try_gap_minutes",
}


@dataclass(frozen=True)
class Variant:
    parameter: str
    value: str
    p: PingParameters

    @property
    def rule(self) -> StayRule:
        return StayRule.of(**self.p.model_dump(include=set(StayRule.model_fields)))


def variants_of(p: SensitivityParameters, home_rule: HomeRule) -> list[Variant]:
    """The parameters as given, then each value to try."""
    given = p.model_dump(include=set(PingParameters.model_fields)) | home_rule.model_dump()
    changes = [(name, str(value), {name: value}) for name, tried in THRESHOLDS.items() for value in getattr(p, tried)]
    changes += [("night", night, _hours(night)) for night in p.try_night]
    return [
        Variant(name, value, PingParameters.of(**given | new)) for name, value, new in [("as given", "", {}), *changes]
    ]


def _hours(night: str) -> dict[str, int]:
    if not (hours := re.fullmatch(r"([0-9]{1,2})-([0-9]{1,2})", night)):
        raise InputError(f"try_night = {night!r}: write two local hours, as in 22-6.")
    return {"night_start": int(hours[1]), "night_end": int(hours[2])}


def sensitivity_table(
    variants: list[Variant], found: dict[StayRule, Visits], places: pd.DataFrame, timezone: str
) -> pd.DataFrame:
    """A row for each variant. `same_home` is the share of the first row's homes that it finds too."""
    homes = [_homes(found[variant.rule], places, timezone, variant.p) for variant in variants]
    rows = [
        {"parameter": variant.parameter, "value": variant.value}
        | _totals(found[variant.rule], places)
        | {"homes": len(home), "same_home": (home.reindex(homes[0].index) == homes[0]).mean()}
        for variant, home in zip(variants, homes, strict=True)
    ]
    return pd.DataFrame(rows)


def _homes(found: Visits, places: pd.DataFrame, timezone: str, rule: HomeRule) -> pd.Series:
    locations = pd.concat([places[["block_group", "private"]], found.locations[["block_group"]].assign(private=False)])
    return infer_homes(with_durations(found.visits), locations, timezone, rule)["block_group"]


def _totals(found: Visits, places: pd.DataFrame) -> dict[str, float]:
    visits = found.visits
    return {
        "stays": len(found.stay_places),
        "visits": len(visits),
        "hours": (visits["end"] - visits["start"]).sum() / 3600,
        "poi_visits": among(visits["place"], places.index[places["poi"]]).sum(),
        "locations": visits["place"].nunique(),
    }
