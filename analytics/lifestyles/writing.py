"""Where one city's lifestyles go in the graph."""

import pandas as pd

from analytics.lifestyles.behaviors import Model
from analytics.lifestyles.parameters import LifestyleParameters
from analytics.lifestyles.profiles import MEASURES, Profile
from graphstore.results.output import Output
from graphstore.schema import AREA_LABELS


def write_back(out: Output, profile: Profile, model: Model, p: LifestyleParameters) -> None:
    def set_all(label: str, values: pd.DataFrame) -> None:
        for name, column in values.items():
            out.set(label, p.named(str(name)), column.index, column)

    out.set("User", p.named("lifestyle"), profile.weights.index, profile.weights)
    set_all("User", profile.people[MEASURES if p.reweight == "none" else [*MEASURES, "panel_weight"]])
    set_all("Location", profile.places)
    for level, label in AREA_LABELS.items():
        means = profile.area_means(level)
        out.set(label, p.named("lifestyle"), means.index, means[model.names])
        set_all(label, means.drop(columns=model.names))
    out.nodes("Behavior", _behavior_nodes(profile, model, out.key))


def _behavior_nodes(profile: Profile, model: Model, key: str) -> pd.DataFrame:
    ranked = [row.sort_values(ascending=False, kind="stable") for _, row in model.category_shares.iterrows()]
    nodes = model.time_shares.assign(
        name=model.names,
        index=range(len(ranked)),
        mean_weight=profile.mean_weights(),
        people=len(profile.weights),
        categories=[row.index.tolist() for row in ranked],
        shares=[row.tolist() for row in ranked],
    )
    return nodes.set_axis([f"{key}:{index}" for index in nodes["index"]])
