"""A city's tables as they are and as a load leaves them, and the derived links that follow from the difference."""

from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa

from graphstore import links
from graphstore.export.links import read_links
from graphstore.export.nodes import read_nodes
from graphstore.export.tables import read_areas, read_flow_entries, read_locations, read_visits
from graphstore.geography import shapes
from graphstore.ledger import Ledger
from graphstore.loading.change import Change, pairs
from graphstore.loading.homes import infer_homes
from graphstore.loading.locations import write_locations
from graphstore.loading.options import HomeRule, LoadOptions
from graphstore.loading.rollup import pack_flows, roll_up
from graphstore.parameters import Parameters

if TYPE_CHECKING:
    from graphstore.city import City

_HOME_INPUTS = {"VISITED", "IN_CBG", "CBG", "Tract", "User", "User.given_home", "Location.private", "home rule"}
_FLOW_INPUTS = {"VISITED", "LIVES_IN", "POI"}


class Revision(Change):
    """Each table is read from the graph on first use. A load that alters one assigns the new table to it."""

    def __init__(self, city: "City", ledger: Ledger, parameters: Parameters) -> None:
        super().__init__(city, ledger, parameters)
        if isinstance(parameters, HomeRule):
            rule = self.home_rule
            self.in_force = parameters.over(self.properties).model_dump()
            self.properties |= self.in_force
            self._note_setting("home rule", self.home_rule != rule)
        if isinstance(parameters, LoadOptions) and parameters.private:
            known = self.properties.get("private_categories", [])
            self.properties["private_categories"] = sorted({*known, *parameters.private})
            self._note_setting("private categories", self.properties["private_categories"] != known)

    def _note_setting(self, topic: str, differs: bool) -> None:
        if differs:
            self.topics.add(topic)

    @property
    def home_rule(self) -> HomeRule:
        return HomeRule().over(self.properties)

    @cached_property
    def block_groups(self) -> pd.DataFrame:
        return read_areas(self.city, "CBG", self.city.loaded_columns("CBG"), geometry=object, derived=object)

    @cached_property
    def tracts(self) -> pd.DataFrame:
        return read_areas(self.city, "Tract", self.city.loaded_columns("Tract"), geometry=object, derived=object)

    @cached_property
    def stored_locations(self) -> pd.DataFrame:
        return read_locations(self.city, parent_category="str", geometry=object)

    @cached_property
    def locations(self) -> pd.DataFrame:
        return self.stored_locations

    @cached_property
    def people(self) -> pd.DataFrame:
        return read_nodes(self.city, "User", {"given_home": "str"})

    @cached_property
    def visits(self) -> pd.DataFrame:
        return read_visits(self.city)

    def polygons(self, areas: pd.DataFrame) -> pd.DataFrame:
        """The areas that have one, ready for `locate`."""
        drawn = areas[["geometry"]].dropna()
        return drawn.assign(geometry=shapes(drawn["geometry"]))

    def set_people(self, people: pd.DataFrame) -> None:
        self.nodes("User", self.people, people)
        self.people = people

    def set_locations(self, locations: pd.DataFrame) -> None:
        """Write the locations, each as a POI or private, in its category and its block group."""
        self.locations = write_locations(self, self.locations, locations)

    def commit(self) -> Ledger:
        if self.topics & {"CBG", "CBG.geometry", "private categories"} and self.locations is self.stored_locations:
            self.set_locations(self.locations)
        if self.topics & (_HOME_INPUTS | _FLOW_INPUTS) and (len(self.people) or "User" in self.topics):
            homes = self._rebuild_homes()
            if self.topics & _FLOW_INPUTS:
                flows = roll_up(self.visits, homes, self.locations["poi"], self.city.timezone)
                stored = read_flow_entries(self.city, "visits").astype({"period": "str"})
                self.links(links.FLOWS["visits"], stored, flows, pack_flows)
        return super().commit()

    def _rebuild_homes(self) -> pd.Series:
        """Link people to their homes, and return the home block groups."""
        given = self.people["given_home"].dropna()
        homes = pd.DataFrame({"home": given, "source": "given", "nights": 0})
        if self.city.timezone and len(self.block_groups):
            visits = self.visits.rename(columns={"tail": "user", "head": "place"})
            inferred = infer_homes(visits, self.locations, self.city.timezone, self.home_rule)
            inferred = inferred.drop(given.index, errors="ignore").rename(columns={"block_group": "home"})
            homes = pd.concat([homes, inferred.assign(source="inferred")])
        in_block_group = homes["home"].isin(self.block_groups.index)
        in_tract = homes["home"].isin(self.tracts.index) & ~in_block_group
        for link, found in ((links.LIVES_IN_CBG, homes[in_block_group]), (links.LIVES_IN_TRACT, homes[in_tract])):
            ends, stored = read_links(self.city, link, {"source": pa.string(), "nights": pa.int64()})
            before = ends.assign(source=stored["source"].to_pandas(), nights=stored["nights"].to_numpy())
            after = pairs(found["home"], source=found["source"].to_numpy(), nights=found["nights"].to_numpy())
            self.links(link, before, after)
        if len(self.people):
            self.ledger.joined["people with a home"] = float((in_block_group | in_tract).sum() / len(self.people))
        return homes["home"][in_block_group]


def impose_home_rule(city: "City", rule: HomeRule) -> bool:
    """Rebuild homes and flows by this rule, defaults included, and say whether the city had another."""
    with city.locked():
        revision = Revision(city, Ledger("home rule"), HomeRule.of(**rule.model_dump()))
        if differs := bool(revision.topics):
            revision.commit()
        return differs
