import io
from types import SimpleNamespace

import pandas as pd
import pytest

from graphstore.ledger import Ledger
from graphstore.reading.areas import read_areas
from graphstore.reading.options import ReadOptions
from graphstore.reading.panel import read_panel
from graphstore.reading.patterns import read_patterns
from graphstore.reading.people import read_people
from graphstore.reading.places import read_places
from graphstore.reading.visits import read_visits

BLOCK_GROUPS = ("060371234001", "060371234002", "421010353011")

SAMPLES = {
    "areas": """id,population,white_ratio,latitude,longitude,rent
060371234001,1200,0.25,34.0512,-118.2437,1500.5
060371234002,950,0.5,34.0613,-118.2538,
""",
    "places": """id,name,category,naics,latitude,longitude
007,"Café ""Zoé"", Inc.",Bakery,311811,34.0512,-118.2437
7,Gym; Pool,Fitness,713940,34.0613,-118.2538
""",
    "people": """user,home,latitude,longitude
ann,060371234001,,
bo,,34.0613,-118.2538
""",
    "visits": """user,place,time,duration,category
ann,007,2020-03-14 09:30:00,12.5,Café
bo,7,2020-03-15 18:00:00,1500,Gym
""",
    "patterns": """placekey,date_range_start,date_range_end,raw_visit_counts,raw_visitor_counts,visitor_home_cbgs
a-1,2020-03-09,2020-03-16,30,12,"{""060371234001"":4,""060371234002"":8}"
b-2,2020-03-16,2020-03-23,5,5,"{""060371234002"":5}"
""",
    "panel": """census_block_group,number_devices_residing,year,month
060371234001,120,2020,3
060371234002,95.5,2020,3
""",
}


def _areas(sources, options, ledger, block_groups, tracts):
    found = read_areas(sources, options, ledger, block_groups, tracts)
    return {"rows": found.block_groups, "tracts": found.tracts}


def _visits(sources, options, ledger, *_):
    found = read_visits(sources, options, ledger, "America/Los_Angeles")
    return {"rows": found.visits.astype({"user": "str", "place": "str"}), "places": found.places}


def _patterns(sources, options, ledger, block_groups, _):
    with read_patterns(sources, options, ledger, block_groups) as found:
        flows = pd.concat(found.flows()).astype(dict.fromkeys(["block_group", "place", "period"], "str"))
    return {"rows": flows.set_index(["place", "period", "block_group"]).sort_index(), "places": found.places}


READERS = {
    "areas": _areas,
    "places": lambda sources, options, ledger, *_: {"rows": read_places(sources, options, ledger)},
    "people": lambda *arguments: {"rows": read_people(*arguments)},
    "visits": _visits,
    "patterns": _patterns,
    "panel": lambda *arguments: {"rows": read_panel(*arguments[:-1]).to_frame()},
}


@pytest.fixture(scope="session")
def read():
    """Run one reader. Patterns and the panel know `BLOCK_GROUPS`; the others start from an empty city."""

    def run(kind, *sources, block_groups=None, tracts=(), **options):
        if block_groups is None:
            block_groups = BLOCK_GROUPS if kind in ("patterns", "panel") else ()
        known = pd.Index(block_groups, dtype="str"), pd.Index(tracts, dtype="str")
        ledger = Ledger(kind)
        return SimpleNamespace(ledger=ledger, **READERS[kind](sources, ReadOptions.of(**options), ledger, *known))

    return run


@pytest.fixture
def write(tmp_path):
    def run(content, name="table.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return run


@pytest.fixture(scope="session", params=SAMPLES)
def sample(request, read):
    """A clean table of each kind, and `check`, which asserts that sources read as that table does."""
    kind, text = request.param, SAMPLES[request.param]
    frame = pd.read_csv(io.StringIO(text), dtype="str")
    expected = read(kind, frame)

    def check(*sources, **options):
        found = read(kind, *sources, **options)
        pd.testing.assert_frame_equal(found.rows.rename(columns=str.lower), expected.rows, check_like=True)
        if hasattr(expected, "places"):
            pd.testing.assert_frame_equal(found.places, expected.places)
        return found

    return SimpleNamespace(kind=kind, text=text, frame=frame, check=check)
