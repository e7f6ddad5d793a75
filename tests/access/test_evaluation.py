from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from analytics.access import evaluation, prediction
from analytics.access.network import build_network
from analytics.access.parameters import CraneParameters
from graphstore.errors import InputError

QUICK = CraneParameters(walks=2_000, dimensions=8, max_steps=20, splits=2)


def test_walks_come_to_agree_with_matching_as_they_grow(model):
    curve = evaluation.convergence(model).set_index("walks")
    assert curve["effects"].min() >= 5
    assert curve["agreement"][10] < 0.85 < curve["agreement"][50_000]


def test_slopes_of_proximity_and_matching_both_have_the_planted_signs(model, planted):
    found = evaluation.proximity(model).assign(planted=planted.effects.T.ravel()).query("planted != 0")
    assert found["agrees"].all() and (found["slope"] * found["planted"] > 0).all()
    assert (found["slope_p"] < 0.05).mean() > 0.5
    first = found.iloc[0]
    dots = model.levels.loc[first["feature"]] @ model.categories.loc[first["category"]]
    assert first["slope"] == pytest.approx(np.polyfit(dots.index, dots, 1)[0], rel=1e-4)


def test_the_projection_fixes_the_categories_on_the_axes_and_keeps_their_contrasts(model):
    points = evaluation.projection(model)
    anchors, levels = (points.loc[points["kind"] == kind, ["x", "y"]].to_numpy() for kind in ("category", "level"))
    assert anchors.tolist() == [[0, 1], [1, 0], [0, -1], [-1, 0]]
    flat, full = anchors @ levels.T, (model.categories @ model.levels.T).to_numpy()
    np.testing.assert_allclose(flat[:2] - flat[2:], full[:2] - full[2:], atol=1e-6)


def test_top_places_are_those_with_the_highest_mean_share_or_dot_product(model, planted):
    found = evaluation.top_places(model).query("category == 'Sports' and feature == 'income' and level == 5")
    visits = pd.DataFrame(planted.visits.matrix.toarray(), columns=planted.visits.pois.index)
    sports = model.pois.index[planted.network.pois["naics"] == "713940"]
    shares = visits.div(visits.sum(axis=1), axis=0)[planted.network.levels["income"].to_numpy() == 5].mean()[sports]
    dots = model.pois.loc[sports] @ model.levels.loc["income", 5]
    for how, other, score in (("statistics", "embedding", shares), ("embedding", "statistics", dots)):
        listed = found[found["found_by"] != other].sort_values(f"{how}_rank")
        assert listed["poi"].tolist() == score.nlargest(10).index.tolist()
    assert found[["latitude", "longitude"]].notna().all(axis=None) and found["people"].isna().all()


def test_prediction_explains_planted_shares_with_every_method(model):
    found = prediction.prediction(replace(model, parameters=QUICK))
    means = found.groupby("method", sort=False)["explained_variance"].mean()
    assert list(means.index) == ["raw", "level_means", "line", "node2vec", "crane"]
    assert means.between(0.2, 0.95).all() and found["sd"].notna().all()


def test_nothing_of_the_test_areas_reaches_any_description_of_the_levels(areas, planted):
    known, random = np.arange(len(areas.frame)) % 5 > 0, np.random.default_rng(0)
    frame, matrix = areas.frame.copy(), planted.visits.matrix.tolil()
    frame[~known] *= 3
    matrix[~known] = random.poisson(0.1, ((~known).sum(), matrix.shape[1]))
    other = build_network(replace(areas, frame=frame), replace(planted.visits, matrix=matrix.tocsr()))
    before, after = (
        prediction.level_descriptions(n.among(np.flatnonzero(known)), QUICK) for n in (planted.network, other)
    )
    for method, description in before.items():
        pd.testing.assert_frame_equal(after[method], description, check_exact=True)


def test_transfer_learns_from_the_source_city_alone(planted):
    network = planted.network
    order = np.random.default_rng(0).permutation(len(network.areas))
    shuffled = replace(network, visits=network.visits[:, order], total=network.total[order])
    useful, useless = (prediction.transfer(source, network, QUICK) for source in (network, shuffled))
    assert useless["explained_variance"].mean() < 0.1 < 0.3 < useful["explained_variance"].mean()


def test_transfer_between_different_categories_is_refused(planted):
    other = replace(planted.network, members=planted.network.members.iloc[:, ::-1])
    with pytest.raises(InputError, match="same categories"):
        prediction.transfer(other, planted.network, QUICK)
