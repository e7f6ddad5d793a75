"""What sets a community apart: where its people live, and the places and categories they favour.

Only POIs are named. Every row counts the distinct people behind it, and needs `min_people` of them.
"""

import numpy as np
import pandas as pd

from analytics.communities.network import Colocation

TOP = 10


def summary(labels: pd.Series) -> pd.DataFrame:
    """One row: the `people` placed, the number of `communities`, and the `median` and `largest` of their sizes."""
    size = labels.value_counts()
    return pd.DataFrame(
        [{"people": len(labels), "communities": len(size), "median": size.median(), "largest": size.max()}]
    )


def sizes(labels: pd.Series, tract: pd.Series) -> pd.DataFrame:
    """Each community's `people`, how many of them have a home, and in how many `tracts`."""
    homes = tract.reindex(labels.index).groupby(labels.rename("community"))
    return homes.agg(people="size", with_home="count", tracts="nunique").reset_index()


def home_tracts(labels: pd.Series, tract: pd.Series, min_people: int) -> pd.DataFrame:
    """The tracts where most of each community live, with their `share` of its people who have a home."""
    homes = pd.DataFrame({"community": labels, "tract": tract.reindex(labels.index)})
    rows = homes.groupby(["community", "tract"]).size().rename("people").reset_index()
    rows["share"] = rows["people"] / rows.groupby("community")["people"].transform("sum")
    return _top(rows, rows["people"], min_people)


def poi_links(network: Colocation, labels: pd.Series, locations: pd.DataFrame) -> pd.DataFrame:
    """`community`, `person`, `place` and `category` of each link between a placed person and a POI."""
    person, place = network.ends()
    community = labels.reindex(network.people, fill_value=-1).to_numpy()[person]
    described = locations.loc[network.locations]
    links = pd.DataFrame({"community": community, "person": person}).assign(
        place=pd.Categorical.from_codes(place, network.locations),
        category=pd.Categorical(described["category"])[place],
    )
    return links[(community >= 0) & described["poi"].to_numpy()[place]]


def distinctive(links: pd.DataFrame, item: str, min_people: int) -> pd.DataFrame:
    """The places or categories that add most to a community's divergence from everyone.

    `share` is of the community's `poi_links`, and `lift` is that share over the same for everyone.
    """
    rows = links.groupby(["community", item])["person"].agg(people="nunique", share="size").reset_index()
    overall = rows.groupby(item)["share"].transform("sum") / len(links)
    rows["share"] = rows["share"] / rows.groupby("community")["share"].transform("sum")
    rows["lift"] = rows["share"] / overall
    favoured = rows[rows["lift"] > 1].astype({item: "str"})
    return _top(favoured, favoured["share"] * np.log(favoured["lift"]), min_people)


def _top(rows: pd.DataFrame, score: pd.Series, min_people: int) -> pd.DataFrame:
    ranked = rows.loc[score[rows["people"] >= min_people].sort_values(ascending=False, kind="stable").index]
    return ranked.groupby("community").head(TOP).sort_values("community", kind="stable", ignore_index=True)
