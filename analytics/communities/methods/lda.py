"""Latent Dirichlet allocation (Xi et al. 2020): a person is a document, a location a word, a community a topic."""

from analytics.communities.network import Colocation
from analytics.communities.parameters import CommunityParameters
from analytics.communities.partition import Model, Partition
from analytics.communities.topics import topics


def fit(network: Colocation, p: CommunityParameters) -> Model:
    people = network.people
    return Model(people, lambda k: Partition.soft(people, topics(network.links, k, p.iterations, p.seed).of_people))
