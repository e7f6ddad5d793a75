"""The co-location network.

A sample of people, marked by community, with the locations that they share in grey. People who go to the same places
lie close together. This figure shows individuals.
"""

import numpy as np
from matplotlib.collections import LineCollection
from threadpoolctl import threadpool_limits

from analytics.figures.individuals import mark_people
from analytics.figures.sheet import Sheet
from analytics.figures.style import GREY
from analytics.figures.view import View
from analytics.figures.wording import label
from graphstore.errors import MissingDataError

ORDER = 100
MAX_PEOPLE = 400
PERPLEXITY = 30
STEPS = 400
COMPONENTS = 10


def draw(view: View, sheet: Sheet) -> None:
    graph, method = view.people, view.table("methods")["method"].iloc[0]
    from sklearn.manifold import TSNE
    from sklearn.utils.extmath import randomized_svd

    network, seed = graph.city.to_scipy("colocation"), view.run.parameters["seed"]
    labels = graph.communities(view.run, method).reindex(network.rows).dropna().astype(int)
    if len(labels := labels.sample(min(len(labels), MAX_PEOPLE), random_state=seed)) < 3:
        raise MissingDataError("A network needs three people with a community.")
    links = (network.matrix[network.rows.get_indexer(labels.index)] > 0).astype(float)
    layout = TSNE(
        perplexity=min(PERPLEXITY, len(labels) / 3), metric="cosine", init="random", max_iter=STEPS, random_state=seed
    )
    with threadpool_limits(1):
        # Two people share few locations even in one community; the leading components pool that evidence.
        people = layout.fit_transform(randomized_svd(links, COMPONENTS, random_state=seed)[0])
    shared = links[:, links.sum(axis=0) > 1].tocoo()
    places = shared.T @ people / shared.sum(axis=0)[:, None]
    axes = sheet.panel(label(method), 4.2, raster=True)
    ends = np.stack([people[shared.row], places[shared.col]], axis=1)
    axes.add_collection(LineCollection(list(ends), color=GREY, linewidth=0.15, alpha=0.15, zorder=0))
    axes.scatter(places[:, 0], places[:, 1], s=1.5, color=GREY, linewidth=0)
    mark_people(axes, people, labels)
    axes.set_axis_off()
