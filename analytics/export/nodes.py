"""Areas, places and people as tables: what was loaded, then every result."""

import pandas as pd

from analytics.export.privacy import too_few
from analytics.export.results import CityResults
from graphstore.arrays import among
from graphstore.export.results import Written
from graphstore.progress import say

LABELS = {"areas": "CBG", "tracts": "Tract", "places": "Location", "people": "User"}


def node_table(results: CityResults, what: str, *, person_level: bool, embeddings: bool) -> pd.DataFrame:
    """One row per node. A value that may not be shown is missing."""
    loaded = _loaded(results, what, person_level)
    chosen = [
        result
        for result in results.written
        if result.label == LABELS[what] and (embeddings or not result.name.startswith("embedding_"))
    ]
    columns = [_columns(results, result, person_level).reindex(loaded.index) for result in chosen]
    if stale := sorted({result.run for result in chosen if results.runs[result.run].stale}):
        say(f"Stale, since the city has changed after they ran: the results of {', '.join(stale)}.")
    table = pd.concat([loaded, *columns], axis=1).rename_axis("id").reset_index()
    return table.loc[:, ~table.columns.duplicated()]


def _loaded(results: CityResults, what: str, person_level: bool) -> pd.DataFrame:
    if what == "people":
        return results.homes
    if what != "places":
        return results.city.areas("block_group" if what == "areas" else "tract", geometry=True)
    places = results.city.locations(geometry=True)
    if person_level:
        return places
    evidence = results.evidence.reindex(places.index)
    # A place may be in the graph only because one person went there.
    public = ~places["private"] & (evidence["vendor"] | (places["poi"] & ~too_few(evidence["visitors"])))
    listed = places[public].drop(columns=["private", "poi"])
    return listed.assign(parent=listed["parent"].where(among(listed["parent"], listed.index)))


def _columns(results: CityResults, result: Written, person_level: bool) -> pd.DataFrame:
    values = results.read(result.label, result.name) if person_level else results.public(result)
    if isinstance(values, pd.Series):
        return (values.astype("Int64") if values.dtype.kind == "i" else values).to_frame(result.name)
    run = results.runs[result.run]
    entries = run.tables["behaviors"]["behavior"] if run.analysis == "lifestyles" else values.columns
    return values.set_axis([f"{result.name}:{entry}" for entry in entries], axis=1)
