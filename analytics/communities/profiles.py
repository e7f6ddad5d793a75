"""Each community's lifestyle, from two studies' results in the graph, whichever ran first."""

import pandas as pd

from analytics.communities.parameters import DEFAULT_METHOD
from graphstore.city import City
from graphstore.errors import MissingDataError


def lifestyle_profiles(city: City, method: str = DEFAULT_METHOD, lifestyle: str = "lifestyle") -> pd.DataFrame:
    """By `community` and `behavior`: the mean `weight` of its `people` who have a lifestyle, and its `lift`.

    Lift is that mean over the mean of all communities' people. For named runs, `method` is such as "deepwalk_2019"
    and `lifestyle` such as "lifestyle_2019".
    """
    labels, weights = city.read("User", f"community_{method}"), city.read("User", lifestyle)
    behaviors = city.nodes("Behavior", key=lifestyle)
    if labels.empty:
        raise MissingDataError(f"Nobody in {city.name} has community_{method}. Run communities with that method first.")
    if behaviors.empty:
        raise MissingDataError(f"{city.name} has no behaviours under {lifestyle!r}. Run lifestyles first.")
    labels, weights = labels.rename("community").align(weights.astype(float), join="inner", axis=0)
    means = weights.rename_axis(columns="index").groupby(labels).mean()
    rows = pd.DataFrame({"weight": means.stack(), "lift": (means / weights.mean()).stack()}).reset_index()
    rows.insert(2, "behavior", rows["index"].map(behaviors.set_index("index")["name"]))
    return rows.assign(people=rows["community"].map(labels.value_counts()))
