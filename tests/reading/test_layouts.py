import pandas as pd
import pytest

from graphstore import Ledger
from graphstore.reading import layouts
from graphstore.reading.options import ReadOptions
from graphstore.reading.patterns import read_patterns

HOME = "360610001001"


def read(layout):
    row = {layout.key: "a", layout.visits: 12, layout.visitors: 6, layout.homes: f'{{"{HOME}": 5}}'}
    rows = pd.DataFrame([row | {layout.start: "2020-03-01", layout.end: "2020-04-01"}])
    with read_patterns([rows], ReadOptions(), Ledger("patterns"), pd.Index([HOME])) as patterns:
        return next(patterns.flows()).to_numpy().tolist(), patterns.prescaled


@pytest.mark.parametrize("layout", layouts.LAYOUTS, ids=lambda layout: layout.key)
def test_each_layout_is_read_by_its_own_headers(layout):
    assert read(layout) == ([[HOME, "a", "2020-03", 10]], layout.prescaled)


def test_a_scaled_layout_is_told_by_its_key_where_its_other_headers_are_common(monkeypatch):
    scaled = layouts.Layout("Scaled", key="poi_id", prescaled=True)
    monkeypatch.setattr(layouts, "LAYOUTS", (*layouts.LAYOUTS, scaled))
    assert read(scaled)[1]
