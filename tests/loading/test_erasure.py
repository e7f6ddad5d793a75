import pandas as pd

from analytics.traces.parameters import PingParameters
from graphstore import Ledger
from tests.graphs import WEST, load_town, snapshot


def load_stays(city, files):
    """As if each file held the pings of the person after whom it is named."""
    stays = pd.DataFrame({"user": [file.stem for file in files], "place": "gym", "start": 1e9, "duration": 45.0})
    for file in files:
        file.touch()
    ledger = Ledger("pings", [str(file) for file in files])
    city.load_stays(stays, pd.DataFrame(index=pd.Index([], dtype="str")), ledger, PingParameters())


def test_erasure_keeps_a_vendors_place_that_has_no_category_yet(city):
    load_town(city).load_patterns(pd.DataFrame({"cbg": [WEST], "poi": "spot", "visits": 5}))
    city.erase("cy")
    assert city.flows("patterns").table.to_numpy().tolist() == [[WEST, "spot", 5]]


def test_erasure_takes_the_name_of_a_persons_file_off_the_record_even_for_the_last_person(city, tmp_path):
    load_stays(city, [tmp_path / "zelda.gpx", tmp_path / "yorick.gpx"])
    city.erase("zelda")
    assert "zelda" not in "".join(snapshot(city, history=True))
    assert city.loads()[0]["files"] == ["(erased)", str(tmp_path / "yorick.gpx")]
    city.erase("yorick")
    assert "yorick" not in "".join(snapshot(city, history=True))
