"""Communities in the co-location network, and neighbourhood affinity (Gurukar et al., "Leveraging network
representation learning and community detection for analyzing the activity profiles of adolescents")."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analytics.cities import one_city
from analytics.communities.agreement import agreement
from analytics.communities.caveats import method_caveats, network_caveats
from analytics.communities.findings import Findings
from analytics.communities.fitting import fit
from analytics.communities.groups import tract_groups
from analytics.communities.parameters import CommunityParameters
from analytics.communities.sample import Sample, read_method
from analytics.communities.statistics import network_statistics, trail_lengths
from analytics.communities.writeback import write_back
from analytics.result import Result
from analytics.threads import limited_threads
from graphstore.city import City
from graphstore.errors import InputError


@dataclass(frozen=True, repr=False)
class Communities(Result):
    SHOWN = ("methods", "affinity", "contrasts", "k_sweep", "walk_sweep", "perplexity", "stability", "k_choice")

    labels: pd.DataFrame
    """People × methods: each person's community, missing where the method cannot place them."""
    probabilities: dict[str, pd.DataFrame]
    """By method: people × communities, for the Gaussian mixture and LDA."""
    embeddings: dict[str, pd.DataFrame]
    """By method: people × dimensions."""

    def shown(self) -> dict[str, pd.DataFrame]:
        """The notes speak for the contrasts that are not estimable."""
        tables = super().shown() | {"contrasts": self.contrasts.query("estimable").drop(columns="estimable")}
        return {name: table for name, table in tables.items() if len(table)}


def find_communities(city: City, **parameters: Any) -> Communities:
    """Group people by where they go, score how far neighbours share a group, and write both back.

    The parameters are the fields of `CommunityParameters`.
    """
    p, city = CommunityParameters.of(**parameters), one_city(city)
    with city.store.running("communities", [city], p) as run, limited_threads(p.threads):
        sample = Sample.read(city)
        connected = len(sample.network.core.people)
        found = _fit_all(city, sample, p)
        run.notes += network_caveats(sample.network)
        for one in found:
            run.notes += method_caveats(one, connected)
            write_back(run.output(city, p.named(one.name)), one)
        run.tables |= {"network": network_statistics(sample.network), "trail_lengths": trail_lengths(sample.network)}
        run.tables |= _tables_by_method(found, run.notes)
        labels = {one.name: one.labels for one in found}
        run.tables["method_agreement"] = agreement(labels, sample.homes["tract"], tract_groups(sample.tracts))
    soft = {one.name: one.model.partition(p.k).probabilities for one in found}
    return Communities(
        run.record,
        labels=pd.DataFrame(labels, dtype="Int64"),
        probabilities={name: frame for name, frame in soft.items() if frame is not None},
        embeddings={one.name: one.model.person_vectors for one in found if one.model.person_vectors is not None},
    )


def _fit_all(city: City, sample: Sample, p: CommunityParameters) -> list[Findings]:
    methods, found = {name: read_method(city, name) for name in p.method}, []
    for name, method in methods.items():
        model = fit(method, sample.walked(city, p), p)
        if len(model.people) < p.k and not model.finds_k:
            raise InputError(
                f"k = {p.k} is more communities than people: {name} can place {len(model.people):,} who share a "
                "location with somebody. Give a smaller k."
            )
        found.append(Findings(name, method, model, sample, p))
    return found


def _tables_by_method(found: list[Findings], notes: list[str]) -> dict[str, pd.DataFrame]:
    parts = defaultdict(list)
    for one in found:
        for name, table in one.tables(notes):
            parts[name].append(table.assign(method=one.name)[["method", *table.columns]])
    # An empty part has no types of its own, and would turn the columns of the others into objects.
    return {
        name: pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)
        for name, tables in parts.items()
    }
