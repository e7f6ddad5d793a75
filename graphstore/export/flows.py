"""Flows as an analysis needs them: one source, one period, each visit once, scaled from the panel to the population."""

from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse

from cypher import statement
from graphstore import links
from graphstore.errors import InputError, MissingDataError, nearest_name
from graphstore.export.links import read_targets
from graphstore.export.nodes import read_nodes
from graphstore.export.tables import is_poi, read_flow_entries
from graphstore.periods import periods_within, span

if TYPE_CHECKING:
    from graphstore.city import City

WEEK_DAYS = 7


@dataclass(frozen=True)
class Flows:
    table: pd.DataFrame
    """`block_group`, `poi` and `visits`."""
    residents: pd.Series
    """By block group, the people behind its visits: its population, or its sampled residents. NaN if none."""
    source: str
    days: int | None
    """The days that the flows cover, if their periods are dates."""
    notes: list[str]


def flow_sources(city: "City") -> list[str]:
    city.note_read(*(link.topic for link in links.FLOWS.values()))
    return [
        row["source"] for row in city.store.rows(statement("export/sources"), city=city.name, sources=[*links.FLOWS])
    ]


def read_flows(city: "City", source: str | None, periods: list[str | None]) -> list[Flows]:
    """The flows of each period, from one pass over the graph."""
    source = _chosen_source(city, source)
    entries = read_flow_entries(city, source)
    if entries.empty:
        raise _no_flows(city, f"flows from {source}")
    places = read_nodes(city, "Location", {"category": "str", "private": bool, "parent": "str"})
    # A vendor's place is public even before a places file has given it a category.
    public = is_poi(places).to_numpy() | (np.bincount(entries["head"].cat.codes, minlength=len(places)) > 0)
    matrices, notes = _by_period(entries), list[str]()
    if source == "visits":
        residents = read_targets(city, links.LIVES_IN_CBG).value_counts().reindex(entries["tail"].cat.categories)
    else:
        matrices = _without_children(matrices, places.index.get_indexer(places["parent"]))
        matrices, residents, notes = _scaled(city, matrices)
    flows = []
    for period in periods:
        chosen = list(matrices) if period is None else periods_within(period, matrices)
        total = sparse.coo_array(reduce(add, (matrices[name] for name in chosen))[:, public])
        table = {
            "block_group": pd.Categorical.from_codes(total.row, residents.index),
            "poi": pd.Categorical.from_codes(total.col, places.index[public]),
            "visits": total.data,
        }
        days = [found.days for name in chosen if (found := span(name))]
        covered = sum(days) if len(days) == len(chosen) else None
        remarks = notes + _misfit(period, covered)
        flows.append(Flows(pd.DataFrame(table), residents.astype(float).rename("residents"), source, covered, remarks))
    return flows


def _misfit(period: str | None, covered: int | None) -> list[str]:
    """Weeks never fill a month exactly, so a difference of less than a week goes unsaid."""
    wanted = span(period or "")
    if wanted and covered and abs(covered - wanted.days) >= WEEK_DAYS:
        return [f"The period {period} has {wanted.days} days, but the flows that stand for it cover {covered}."]
    return []


def _chosen_source(city: "City", source: str | None) -> str:
    if source is not None:
        if source not in links.FLOWS:
            raise InputError(f"There is no source {source!r}. {nearest_name(source, links.FLOWS)}")
        return source
    if not (sources := flow_sources(city)):
        raise _no_flows(city, "flows")
    if len(sources) > 1:
        raise InputError(
            f"{city.name} has flows from both visits and patterns, which are never added. "
            "Choose with --source visits or --source patterns."
        )
    return sources[0]


def _no_flows(city: "City", what: str) -> MissingDataError:
    return MissingDataError(
        f"{city.name} has no {what}. Flows come from `load patterns`, or from visits to places with a category "
        "by people whose home block group is known."
    )


def _by_period(entries: pd.DataFrame) -> dict[str, sparse.csr_array]:
    tail, head = entries["tail"].cat, entries["head"].cat
    values, ends = entries["visits"].to_numpy(), (tail.codes.to_numpy(), head.codes.to_numpy())
    shape = len(tail.categories), len(head.categories)
    return {
        period: sparse.csr_array((values[rows], (ends[0][rows], ends[1][rows])), shape)
        for period, rows in sorted(entries.groupby("period", observed=True).indices.items())
    }


def _without_children(matrices: dict[str, sparse.csr_array], parent: np.ndarray) -> dict[str, sparse.csr_array]:
    """A parent's counts include those of all places inside it, at any depth.

    A place that a period lacks, or whose children exceed it, stands for the sum of its children.
    """
    generations = _generations(parent)

    def own(matrix: sparse.csr_array) -> sparse.csr_array:
        inside = sparse.csr_array(matrix.shape)
        for up in generations:
            inside += matrix.maximum(inside) @ up
        return (matrix - inside).maximum(0)

    return {period: own(matrix) for period, matrix in matrices.items()}


def _generations(parent: np.ndarray) -> list[sparse.csr_array]:
    """Links from places to their parents, innermost first. Places that are each other's parents are never reached."""
    generations, waiting = [], np.flatnonzero(parent >= 0)
    while len(child := np.setdiff1d(waiting, parent[waiting])):
        generations.append(sparse.csr_array((np.ones(len(child)), (child, parent[child])), (len(parent), len(parent))))
        waiting = np.setdiff1d(waiting, child)
    return generations


def _scaled(
    city: "City", matrices: dict[str, sparse.csr_array]
) -> tuple[dict[str, sparse.csr_array], pd.Series, list[str]]:
    areas = read_nodes(city, "CBG", {"population": float, "panel_periods": object, "panel_devices": object})
    residents = areas["population"].where(areas["population"] > 0)
    panel = areas[["panel_periods", "panel_devices"]].dropna().explode(["panel_periods", "panel_devices"])
    if city.properties().get("prescaled"):
        return matrices, residents, []
    if panel.empty:
        unscaled = "No panel is loaded, so a gap in visits per resident may be a gap in who carries a tracked phone."
        return matrices, residents, [unscaled]
    if residents.isna().all():
        raise MissingDataError(
            f"The panel scales visits by residents per device, and the block groups of {city.name} have no "
            "population. Load it with `urbangraph load areas`."
        )
    devices = panel.pivot(columns="panel_periods", values="panel_devices").reindex(areas.index).astype(float)
    factors = {period: residents / _devices_in(period, devices.where(devices > 0)) for period in matrices}
    known = pd.concat(factors, axis=1).notna().all(axis=1)
    scaled = {
        period: sparse.diags_array(factors[period].where(known, 0).to_numpy()) @ matrix
        for period, matrix in matrices.items()
    }
    lacking = int((residents.notna() & ~known).sum())
    notes = [f"{lacking:,} block groups have no devices in the panel and are left out."] if lacking else []
    return scaled, residents.where(known), notes


def _devices_in(period: str, devices: pd.DataFrame) -> pd.Series:
    """The panel of the same period; failing that, the mean of those that overlap it; failing that, of all."""
    days = span(period)
    overlapping = [name for name in devices if days and (other := span(name)) and days.overlaps(other)]
    same = devices.get(period, pd.Series(np.nan, devices.index))
    return same.fillna(devices[overlapping].mean(axis=1)).fillna(devices.mean(axis=1))
