"""Sentences on what a community study leaves out or cannot estimate."""

from collections.abc import Iterator

from analytics.communities.findings import Findings
from analytics.communities.groups import CONTRASTS, FEATURES, MIN_TRACTS, tract_groups
from analytics.communities.network import Colocation
from analytics.communities.parameters import METHODS


def network_caveats(network: Colocation) -> Iterator[str]:
    core = network.core
    if alone := len(network.people) - len(core.people):
        yield f"{alone:,} of {len(network.people):,} people share no location with anybody and have no community."
    if (pieces := core.pieces) > 1:
        yield (
            f"The network falls into {pieces:,} pieces. Nothing relates people in different pieces, "
            "even where a method puts them in one community."
        )


def method_caveats(found: Findings, connected_people: int) -> Iterator[str]:
    if unplaced := connected_people - len(found.labels):
        yield f"{found.name} leaves out {unplaced:,} people for whom it has no timed visit or no vector."
    if not found.model.finds_k and (count := found.labels.nunique()) < found.p.k:
        yield f"{found.name} fills only {count} of the {found.p.k} communities."
    if (largest := (found.labels == 0).mean()) > max(1 / 2, 2 / found.labels.nunique()):
        yield (
            f"{found.name} puts {largest:.0%} of the people in one community. That raises its affinity, and its "
            "shuffled baseline with it."
        )
    if skipped := [k for k in found.p.sweep_k if k > len(found.labels)]:
        yield f"The sweep of {found.name} leaves out k = {min(skipped)} and above: there are fewer people."
    if found.p.suggest_k and found.name not in METHODS:
        yield f"The held-out likelihood of {found.name} is optimistic: its vectors have seen the held-out links."
    yield from _group_caveats(found) if len(found.tracts) else [_no_affinity(found)]


def _no_affinity(found: Findings) -> str:
    homes = found.sample.homes["tract"].reindex(found.labels.index).value_counts()
    if homes.empty:
        return "Affinity is not estimable: nobody has a home in a tract. Load areas, and people with their homes."
    mend = ", or lower min_residents" if homes.max() > 1 else ""
    return (
        f"Affinity and its race and poverty contrasts are not estimable: no tract has {found.p.min_residents} "
        f"sampled residents (the most is {homes.max()}). Load more homes{mend}."
    )


def _group_caveats(found: Findings) -> Iterator[str]:
    tracts = found.sample.tracts.reindex(found.tracts.index)
    if lacking := [feature for feature in FEATURES if tracts[feature].isna().all()]:
        yield f"Groups of tracts need {', '.join(lacking)}, which the scored tracts lack. Load them with the areas."
    count = tract_groups(tracts).sum()
    for first, second in CONTRASTS:
        if min(count[first], count[second]) < MIN_TRACTS:
            yield (
                f"The contrast of {first} and {second} tracts is not estimable: {count[first]} and {count[second]} "
                f"of them have at least {found.p.min_residents} sampled residents, and each group needs {MIN_TRACTS}."
            )
