"""The one way in to every method."""

from collections.abc import Callable
from importlib import import_module

import pandas as pd

from analytics.communities.clustering import clustered
from analytics.communities.network import Colocation
from analytics.communities.parameters import CommunityParameters
from analytics.communities.partition import Model
from graphstore.errors import MissingDataError

Method = Callable[[Colocation, CommunityParameters], Model]


def built_in(name: str) -> Method:
    return import_module(f"analytics.communities.methods.{name}").fit


def own_embedding(vectors: pd.DataFrame) -> Method:
    """A method that clusters given vectors, by person."""
    return lambda network, p: clustered(vectors.loc[vectors.index.intersection(network.people)], p)


def fit(method: Method, network: Colocation, p: CommunityParameters) -> Model:
    """Fit a method to the people who share a location: the network says nothing of where the others belong."""
    core = network.core if p.weighted else network.core.unweighted()
    if core.people.empty:
        raise MissingDataError("No two people visit the same location, so there are no communities. Load more visits.")
    return method(core, p)
