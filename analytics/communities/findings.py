"""One method's communities, and the tables that describe them."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from typing import Any, get_args

import pandas as pd

from analytics.communities import choice, drilldown, groups
from analytics.communities.affinity import Affinity, average_affinity, residents, tract_affinity
from analytics.communities.agreement import agreement, nmi
from analytics.communities.clustering import cluster
from analytics.communities.fitting import Method, fit
from analytics.communities.parameters import METHODS, WALKING_METHODS, Clusterer, CommunityParameters
from analytics.communities.partition import Model
from analytics.communities.sample import Sample
from graphstore.errors import MissingDataError

Table = tuple[str, pd.DataFrame]


@dataclass(frozen=True)
class Findings:
    name: str
    method: Method
    model: Model
    sample: Sample
    p: CommunityParameters

    @property
    def labels(self) -> pd.Series:
        return self.model.partition(self.p.k).labels

    @cached_property
    def tracts(self) -> pd.DataFrame:
        """By scored tract: `people` and `affinity`."""
        return tract_affinity(self._residents(self.labels))

    @cached_property
    def drilldown(self) -> dict[str, pd.DataFrame]:
        tract, locations, least = self.sample.homes["tract"], self.sample.locations, self.p.min_residents
        links = drilldown.poi_links(self.sample.network, self.labels, locations)
        places = drilldown.distinctive(links, "place", least)
        return {
            "communities": drilldown.sizes(self.labels, tract),
            "community_tracts": drilldown.home_tracts(self.labels, tract, least),
            "community_places": places.join(locations[["name", "category"]], on="place"),
            "community_categories": drilldown.distinctive(links, "category", least),
        }

    def tables(self, notes: list[str]) -> Iterator[Table]:
        """The method's rows of each table. What cannot be estimated is said in `notes`."""
        tract_groups = groups.tract_groups(self.sample.tracts)
        yield "methods", drilldown.summary(self.labels)
        yield from self.drilldown.items()
        yield "affinity", self._affinity(self.labels, network="all")
        if self.p.without_homes and len(self.tracts):
            yield from self._without_homes(notes)
        yield "tract_affinity", self.tracts.reset_index()
        yield "group_affinity", groups.group_affinity(self.tracts, tract_groups, self.p.seed)
        yield "contrasts", groups.contrasts(self.tracts, tract_groups, self.p.seed)
        if self.model.person_vectors is not None:
            yield "clusterer_agreement", agreement(self._by_clusterer(), self.sample.homes["tract"], tract_groups)
        yield from self._sweeps()
        try:
            yield from self._evidence_on_k()
        except MissingDataError as error:
            notes.append(f"There is no held-out score for {self.name}. {error}")

    def _residents(self, labels: pd.Series) -> pd.DataFrame:
        return residents(labels, self.sample.homes["tract"], self.p.min_residents)

    def _affinity(self, labels: pd.Series, **setting: Any) -> pd.DataFrame:
        """One row, or none if no tract has enough residents."""
        people = self._residents(labels)
        if people.empty:
            return pd.DataFrame(columns=[*setting, *(field.name for field in fields(Affinity))])
        return pd.DataFrame(
            [setting | asdict(average_affinity(people, labels.nunique(), self.p.shuffles, self.p.seed))]
        )

    def _without_homes(self, notes: list[str]) -> Iterator[Table]:
        at_home = self.sample.home_links()
        if self.name not in METHODS:
            notes.append(f"There is no affinity without homes for {self.name}, whose vectors cannot be fitted again.")
            return
        try:
            model = fit(self.method, self.sample.network.without(at_home), self.p) if at_home.any() else self.model
        except MissingDataError:
            notes.append(f"There is no affinity without homes for {self.name}: it has no other shared location.")
        else:
            yield "affinity", self._affinity(model.partition(self.p.k).labels, network="without homes")

    def _by_clusterer(self) -> dict[str, pd.Series]:
        vectors, p = self.model.person_vectors, self.p
        return {
            kind: self.labels if kind == p.clusterer else cluster(vectors, p.k, kind, p.seed).labels
            for kind in get_args(Clusterer)
        }

    def _ks(self) -> list[int]:
        return [self.p.k] if self.model.finds_k else [k for k in self.p.ks if k <= len(self.model.people)]

    def _sweeps(self) -> Iterator[Table]:
        if self.p.sweep_k and not self.model.finds_k:
            for k in self._ks():
                yield "k_sweep", self._affinity(self.model.partition(k).labels, k=k)
        if self.name in WALKING_METHODS:
            for setting in self.p.walk_grid:
                labels = fit(self.method, self.sample.network, self.p.but(**setting)).partition(self.p.k).labels
                row = pd.DataFrame([setting | {"nmi": nmi(labels, self.labels)}])
                yield "walk_sweep", row.join(self._affinity(labels))

    def _evidence_on_k(self) -> Iterator[Table]:
        network, ks, p = self.sample.network, self._ks(), self.p
        if p.refits:
            stable = choice.stability(self.method, self.model, network, ks, p)
            yield "stability", stable.assign(k=self.labels.nunique()) if self.model.finds_k else stable
            if p.suggest_k and not self.model.finds_k:
                yield "k_choice", choice.suggest_k(self.method, choice.Holdout.of(network, p), stable, p)
        if self.name == "lda":
            yield "perplexity", choice.perplexity(choice.Holdout.of(network, p), ks, p)
