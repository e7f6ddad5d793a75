"""What is known of areas beyond what was given: points, density, and what tracts and block groups lend each other."""

import numpy as np
import pandas as pd
import shapely

from graphstore.features import FEATURES, group_means
from graphstore.geography import areas_m2, inner_points, shapes
from graphstore.ledger import Ledger
from graphstore.loading.change import overlaid

M2_PER_KM2 = 1e6
_AVERAGED = [name for name in FEATURES if name != "density"]


def given_values(areas: pd.DataFrame) -> pd.DataFrame:
    """Stored areas without the values that their `derived` lists name."""
    given, derived = areas.drop(columns="derived"), areas["derived"].explode().dropna()
    for name, ids in derived.groupby(derived).groups.items():
        given[name] = given[name].mask(given.index.isin(ids))
    return given


def completed(
    block_groups: pd.DataFrame, tracts: pd.DataFrame, outlines: pd.Series, ledger: Ledger
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both tables with every value that can be derived, each area listing those of its own in `derived`."""
    own = _with_income(_with_shape_values(block_groups))
    summed = overlaid(_tract_totals(own).assign(geometry=outlines), _with_income(tracts))
    all_tracts = _with_shape_values(summed)
    lent = _with_income(tracts).filter(_AVERAGED).reindex(own["tract"]).set_axis(own.index)[own["population"] != 0]
    filled = overlaid(lent, own)
    for name in lent:
        if count := filled[name].count() - (own[name].count() if name in own else 0):
            ledger.note(f"{count:,} block groups lack {name} and take their tract's value.")
    return _marked(filled, block_groups), _marked(all_tracts, tracts)


def tract_outlines(block_groups: pd.DataFrame) -> pd.Series:
    drawn = block_groups.dropna(subset=["geometry", "tract"])
    polygons = shapes(drawn["geometry"])
    members = drawn.groupby("tract").indices
    outlines = [shapely.union_all(polygons[rows]).wkb for rows in members.values()]
    return pd.Series(outlines, pd.Index(members, dtype="str"), dtype=object)


def _with_income(areas: pd.DataFrame) -> pd.DataFrame:
    """The median stands in for the mean in all areas or in none, so that the two are never ranked together."""
    if "median_income" in areas and ("income" not in areas or areas["income"].isna().all()):
        return areas.assign(income=areas["median_income"])
    return areas


def _with_shape_values(areas: pd.DataFrame) -> pd.DataFrame:
    drawn = areas["geometry"].dropna()
    areas = overlaid(inner_points(drawn).assign(land_area_m2=areas_m2(drawn) if len(drawn) else np.nan), areas)
    land_km2 = areas["land_area_m2"].where(areas["land_area_m2"] > 0) / M2_PER_KM2
    areas = areas.reindex(columns=areas.columns.union(["population", "geometry"], sort=False))
    return overlaid((areas["population"] / land_km2).to_frame("density"), areas)


def _tract_totals(block_groups: pd.DataFrame) -> pd.DataFrame:
    tract = block_groups["tract"]
    weight = block_groups["population"] if block_groups["population"].notna().any() else pd.Series(1.0, tract.index)
    means = group_means(block_groups.filter(_AVERAGED), tract, weight)
    totals = block_groups.filter(["population", "households", "land_area_m2"]).groupby(tract).sum(min_count=1)
    return means.join(totals).join(block_groups[["latitude", "longitude"]].groupby(tract).mean())


def _marked(areas: pd.DataFrame, given: pd.DataFrame) -> pd.DataFrame:
    names = areas.columns.sort_values()
    derived = (areas[names].notna() & given.reindex(index=areas.index, columns=names).isna()).to_numpy()
    kinds, kind = np.unique(derived, axis=0, return_inverse=True)
    lists = [names[row].tolist() or None for row in kinds]
    return areas.assign(derived=pd.Series([lists[which] for which in kind.ravel()], areas.index, dtype=object))
