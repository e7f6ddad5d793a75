"""A synthetic city: the tables that a user would bring, and the truth behind them."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from analytics.synthetic import gaps, neighborhoods, outings, residents, vendor, venues
from analytics.synthetic.catalog import HOME, make_catalog
from analytics.synthetic.parameters import SynthParameters

REPORTED_HOMES = 0.25


@dataclass(frozen=True, repr=False, eq=False)
class SyntheticCity:
    timezone: ClassVar[str] = outings.TIMEZONE
    parameters: SynthParameters
    grid: neighborhoods.Grid

    areas: pd.DataFrame
    """Block groups: id, tract, population, point, land area, the features, and the polygon as WKT."""
    tracts: pd.DataFrame
    """id and four outcomes."""
    places: pd.DataFrame
    """id, name, category, naics, latitude, longitude: points of interest, then private homes."""
    people: pd.DataFrame
    """user, home. A quarter report their home; the rest are left to be inferred."""
    visits: pd.DataFrame
    """user, place, time, duration, by user and time."""
    patterns: pd.DataFrame
    panel: pd.DataFrame

    homes: pd.Series
    """Block group, by user."""
    communities: pd.Series
    """Community, by user."""
    behaviors: pd.DataFrame
    """Shares of visits, behaviour × category."""
    rhythms: pd.DataFrame
    """Shares of visits, behaviour × local hour, and the share at the weekend."""
    weights: pd.DataFrame
    """User × behaviour."""
    coefficients: pd.DataFrame
    """Term × tract outcome, per unit of the term. Only differences between behaviours can be estimated."""
    gaps: pd.DataFrame
    """feature, category, effect and reduction_effect per level, and kind: "reversed", "zero" or empty."""
    visit_rates: pd.DataFrame
    """Visits per 100 residents, block group × category group and "All", before the vendor samples them."""

    def redraw_visit_rates(self, seed: int) -> pd.DataFrame:
        """`visit_rates` with the same planted effects and other noise."""
        return gaps.draw_visit_rates(np.random.default_rng([self.parameters.seed, seed]), self.grid, self.areas)


def make_city(**parameters: Any) -> SyntheticCity:
    """Draw a city. Its areas, places and vendor files do not depend on the number of people."""
    p = SynthParameters.of(**parameters)
    scale, catalog = p.scale, make_catalog(p.categories)
    land, market, lives = np.random.default_rng(p.seed).spawn(3)

    grid = neighborhoods.make_grid(land, scale.block_groups)
    areas = neighborhoods.make_areas(land, grid)
    territories = venues.make_territories(land, grid, areas, scale.communities)
    pois = venues.make_venues(land, grid, catalog, territories, scale.places)

    rates, panel = gaps.draw_visit_rates(market, grid, areas), vendor.make_panel(market, areas)
    destinations = vendor.choose_destinations(market, grid, pois, scale.reach)
    patterns = vendor.make_patterns(market, pois, destinations, rates, gaps.draw_reductions(market, areas), panel)

    habits = residents.make_habits(lives, catalog, scale.behaviors)
    sample = residents.make_residents(lives, grid, areas, territories, scale.people)
    users, names = pd.Index(sample["user"]), pd.Index(habits.names, name="behavior")
    weights = pd.DataFrame(residents.make_weights(lives, areas, sample, scale.behaviors), users, names)
    tracts, coefficients = residents.make_tract_outcomes(lives, areas, sample, weights)
    days = outings.make_outings(lives, grid, catalog, pois, sample, habits, weights.to_numpy())
    nights = outings.make_nights(lives, len(pois) + sample["dwelling"].to_numpy())
    places = _places(pois, sample)
    homes = pd.Series(areas["id"].to_numpy()[sample["block_group"]], users, name="home")

    return SyntheticCity(
        parameters=p,
        grid=grid,
        areas=areas,
        tracts=tracts,
        places=places,
        people=homes.where(lives.random(len(homes)) < REPORTED_HOMES).reset_index(),
        visits=outings.schedule(pd.concat([days, nights]), sample["user"], places["id"]),
        patterns=patterns,
        panel=panel,
        homes=homes,
        communities=sample["community"].set_axis(users),
        behaviors=pd.DataFrame(habits.categories, names, catalog["category"]),
        rhythms=pd.DataFrame(habits.hours, names).assign(weekend=habits.weekend),
        weights=weights,
        coefficients=coefficients,
        gaps=gaps.planted_gaps(),
        visit_rates=rates,
    )


def _places(pois: pd.DataFrame, sample: pd.DataFrame) -> pd.DataFrame:
    dwellings = sample.groupby("dwelling")[["x_km", "y_km"]].first()
    homes = dwellings.assign(id=[f"h{index:06d}" for index in dwellings.index], category=HOME)
    places = pd.concat([pois.assign(name=pois["category"] + " #" + pois.index.astype(str)), homes], ignore_index=True)
    longitude, latitude = neighborhoods.to_degrees(places[["x_km", "y_km"]].to_numpy()).T
    return places[["id", "name", "category", "naics"]].assign(latitude=latitude, longitude=longitude)
