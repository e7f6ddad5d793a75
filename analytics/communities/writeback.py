"""One method's results as properties, nodes and links."""

import pandas as pd

from analytics.communities.findings import Findings
from analytics.communities.parameters import METHODS
from graphstore.results.output import Output


def write_back(out: Output, found: Findings) -> None:
    key, model, partition = out.key, found.model, found.model.partition(found.p.k)
    people, labels = partition.labels.index, partition.labels.to_numpy()
    if found.name in METHODS:
        for label, vectors in (("User", model.person_vectors), ("Location", model.location_vectors)):
            if vectors is not None:
                out.set(label, f"embedding_{key}", vectors.index, vectors)
    out.set("User", f"community_{key}", people, labels)
    if partition.probabilities is not None:
        out.set("User", f"membership_{key}", people, partition.probabilities)
    out.set("Tract", f"affinity_{key}", found.tracts.index, found.tracts["affinity"])
    out.set("Tract", f"affinity_{key}_people", found.tracts.index, found.tracts["people"])
    communities = _communities(found, key)
    out.nodes("Community", communities)
    out.link("MEMBER_OF", "User", people, "Community", communities.index[labels], probability=partition.confidence())


def _communities(found: Findings, key: str) -> pd.DataFrame:
    sizes = found.drilldown["communities"]
    nodes = pd.DataFrame({"method": found.name, "number": sizes["community"], "size": sizes["people"]})
    for name, column in (("tracts", "tract"), ("places", "place"), ("categories", "category")):
        rows = found.drilldown[f"community_{name}"]
        nodes[name] = [rows.loc[rows["community"] == number, column].tolist() for number in nodes["number"]]
    return nodes.set_axis([f"{key}:{number}" for number in nodes["number"]])
