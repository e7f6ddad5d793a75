from dataclasses import replace

import matplotlib
import numpy as np
import pandas as pd
import pytest

from analytics.figures.catalog import draw, drawings
from analytics.report.studies import STUDIES
from graphstore import InputError, MissingDataError

FIGURES = [(analysis, name) for analysis in STUDIES for name in drawings(analysis) if name != "description"]


def rows_of(axes):
    return [label.get_text() for label in axes.get_yticklabels()]


@pytest.mark.parametrize(("analysis", "name"), FIGURES)
def test_every_figure_draws_its_run(studied, analysis, name):
    figure = getattr(studied, analysis).plot(name, studied.city, person_level=True)
    assert figure.get_suptitle() == drawings(analysis)[name].title
    assert figure.axes
    assert all(axes.has_data() and axes.get_title() for axes in figure.axes)


@pytest.mark.parametrize("analysis", STUDIES)
def test_the_main_figure_shows_in_a_notebook_and_leaves_the_users_settings(studied, analysis):
    with matplotlib.rc_context({"font.size": 30}):
        figure = getattr(studied, analysis).plot()
        assert matplotlib.rcParams["font.size"] == 30
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert figure.get_suptitle() == next(iter(drawings(analysis).values())).title


def test_effects_are_drawn_where_the_table_has_them(studied):
    axes, rows = (
        studied.gaps.plot().axes[0],
        studied.gaps.effects.query("outcome == 'visits_per_100'").dropna(subset="estimate"),
    )
    lines, dots = axes.collections
    np.testing.assert_allclose(dots.get_offsets()[:, 0], rows["estimate"])
    np.testing.assert_allclose([segment[:, 0] for segment in lines.get_segments()], rows[["low", "high"]])
    assert [text.get_text().endswith("†") for text in axes.texts] == (rows["reverses"] & (rows["q"] < 0.05)).tolist()
    assert rows_of(axes)[rows["feature"].tolist().index("income")] == "Income"


def test_several_cities_get_a_panel_each(studied):
    effects = studied.gaps.effects.query("outcome == 'visits_per_100'")
    tables = {"effects": pd.concat([effects.assign(city="a"), effects.assign(city="b")], ignore_index=True)}
    figure = draw(replace(studied.gaps.run, cities=["a", "b"], tables=tables))
    assert [axes.get_title().split()[-1] for axes in figure.axes] == ["a", "b"]


def test_a_transfer_names_the_city_it_was_learnt_in(studied):
    tables = {"transfer": studied.crane.prediction.drop(columns="sd").assign(source="boston")}
    assert draw(replace(studied.crane.run, tables=tables), "prediction").axes[0].get_title() == "Learnt in boston"


def test_a_map_paints_block_groups_of_five_people_over_their_tracts(studied):
    people = studied.lifestyles.people
    _, tracts, block_groups = studied.lifestyles.plot("maps", studied.city).axes[0].collections
    assert 0 < len(block_groups.get_paths()) <= (people["block_group"].value_counts() >= 5).sum()
    assert len(block_groups.get_paths()) < len(tracts.get_paths()) <= (people["tract"].value_counts() >= 5).sum()


def test_an_unknown_figure_is_met_with_the_nearest_name(studied):
    with pytest.raises(InputError, match="Did you mean 'balance'"):
        studied.gaps.plot("balanse")


def test_a_map_asks_for_its_city(studied):
    with pytest.raises(MissingDataError, match="Give the city"):
        studied.gaps.plot("outcome_maps")
    with pytest.raises(MissingDataError, match="later run"):
        draw(replace(studied.gaps.run, at="earlier"), "outcome_maps", studied.city)


@pytest.mark.parametrize("name", ["network", "homes"])
def test_individuals_have_to_be_asked_for(studied, name):
    with pytest.raises(MissingDataError, match="person_level=True"):
        studied.communities.plot(name, studied.city)
