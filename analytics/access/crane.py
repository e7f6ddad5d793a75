"""The CRANE study: counterfactual walks, embeddings trained on them, and their evaluation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from analytics.access import evaluation, prediction
from analytics.access.inputs import CityInputs
from analytics.access.network import AccessNetwork, build_network
from analytics.access.parameters import CraneParameters
from analytics.access.training import CraneModel, fit_crane
from analytics.access.walks import Sampler, WalkPlan, sample_in_memory
from analytics.cities import one_city
from analytics.result import Result
from analytics.threads import limited_threads
from graphstore.arrays import FloatArray, IntArray
from graphstore.city import City
from graphstore.errors import InputError
from graphstore.features import FEATURES
from graphstore.results.output import Output
from graphstore.walks.counterfactual import walk_in_cypher

EVALUATORS: dict[str, Callable[[CraneModel], pd.DataFrame]] = {
    "convergence": evaluation.convergence,
    "proximity": evaluation.proximity,
    "projection": evaluation.projection,
    "top_places": evaluation.top_places,
    "prediction": prediction.prediction,
}


@dataclass(frozen=True, repr=False)
class Crane(Result):
    """The tables `training` and `level_proximity`, one for each evaluation, and the model that evaluations take."""

    SHOWN: ClassVar[tuple[str, ...]] = ("proximity", "convergence", "prediction", "transfer")

    model: CraneModel

    def shown(self) -> dict[str, pd.DataFrame]:
        return {name: table.drop(columns="city") for name, table in super().shown().items()}


def train_crane(city: City, /, **parameters: Any) -> Crane:
    """Embed a city's categories, POIs, block groups and feature levels, and write them back as `embedding_crane`."""
    p, city = CraneParameters.of(**parameters), one_city(city)
    if p.transfer_from == city.name:
        raise InputError(f"--transfer-from must name another city than {city.name}; `prediction` stays within one.")
    with city.store.running("crane", [city], p) as run, limited_threads(p.threads):
        inputs = CityInputs(city, p, run.notes)
        network = read_network(inputs)
        if "prediction" in p.evaluate:
            prediction.require_areas(network)
        tables = {}
        if p.transfer_from:
            source = _source_network(inputs, network, p.transfer_from, p, run.notes)
            tables["transfer"] = prediction.transfer(source, network, p).assign(source=p.transfer_from)
        sampler = cypher_sampler(city, inputs.visits.source) if p.sampler == "cypher" else sample_in_memory
        model = fit_crane(network, p, sampler)
        tables |= {
            "training": model.losses.rename_axis("step").reset_index(name="held_out_loss"),
            "level_proximity": evaluation.level_proximity(model),
        } | {name: evaluate(model) for name, evaluate in EVALUATORS.items() if name in p.evaluate}
        run.tables |= {name: table.assign(city=city.name)[["city", *table]] for name, table in tables.items()}
        run.notes += _remarks(model, tables)
        _write_back(run.output(city, p.named("crane")), model, inputs, p.named("embedding_crane"))
    return Crane(run.record, model)


def read_network(inputs: CityInputs) -> AccessNetwork:
    table = inputs.table("block_group")
    network = build_network(table, inputs.visits)
    if unseen := len(table.frame.dropna(subset=table.features)) - len(network.areas):
        inputs.note(f"{unseen:,} block groups have no visits and get no embedding.")
    if constant := [name for name in table.treatments if name not in network.levels]:
        inputs.note(f"{', '.join(constant)}: one level in all visited block groups, and so no treatment.")
    if unvisited := [group.name for group in inputs.visits.groups if group.name not in network.categories]:
        inputs.note(f"{', '.join(unvisited)}: visited from none of these block groups, and so left out.")
    return network


def cypher_sampler(city: City, source: str) -> Sampler:
    """Draws the same walks from the same numbers as `sample_in_memory`, along the city's FLOWS_TO links."""

    def sample(plan: WalkPlan, category: int, draws: FloatArray) -> tuple[IntArray, IntArray, IntArray]:
        network = plan.network
        weights = pd.Series(plan.poi_weights[category], network.pois.index)
        return walk_in_cypher(city, source, weights, network.access, pd.DataFrame(plan.strata.T, network.areas), draws)

    return sample


def _source_network(
    target: CityInputs, network: AccessNetwork, name: str, p: CraneParameters, notes: list[str]
) -> AccessNetwork:
    """The other city's network, with the target's categories and treatments."""
    target.city.store.require(name)
    same = p.model_copy(update={"treatment": network.table.treatments})
    groups = [group for group in target.visits.groups if group.name in network.categories]
    return read_network(CityInputs(target.city.store.city(name), same, notes, groups))


def _remarks(model: CraneModel, tables: dict[str, pd.DataFrame]) -> list[str]:
    network = model.network
    remarks = [
        f"{len(network.categories)} categories, {len(network.pois):,} POIs and {len(network.areas):,} block groups are "
        f"embedded, at step {model.losses.idxmin()} of {len(model.losses)}.",
        "A slope of proximity gives an effect's direction and understates its size; take sizes from `gaps`.",
    ]
    if "proximity" in tables:
        agrees = tables["proximity"].query("significant")["agrees"]
        remarks.append(
            f"The embeddings give the sign of {agrees.sum()} of the {len(agrees)} effects that matching finds at 5%."
            if len(agrees)
            else "Matching finds no effect at 5%, so there is no sign for walks or embeddings to agree with."
        )
    return remarks


def _write_back(out: Output, model: CraneModel, inputs: CityInputs, name: str) -> None:
    """A category that is one of the city's, and a level of a standard feature, have a node; the others get one."""
    own = {group.name for group in inputs.visits.groups if group.categories == (group.name,) and not group.naics}
    categories = pd.DataFrame({"name": model.categories.index})
    levels = model.levels.index.to_frame(index=False, name=["name", "level"])
    level_ids = levels["name"] + ":" + levels["level"].astype("str")
    for label, nodes, ids, exists, vectors in (
        ("Category", categories, categories["name"], categories["name"].isin(own), model.categories),
        ("Feature", levels, level_ids, levels["name"].isin(FEATURES), model.levels),
    ):
        ids = ids.where(exists, f"{out.key}:" + ids)
        if not exists.all():
            out.nodes(label, nodes.set_axis(ids)[~exists.to_numpy()])
        out.set(label, name, ids, vectors.to_numpy())
    out.set("Location", name, model.pois.index, model.pois)
    out.set("CBG", name, model.areas.index, model.areas)
