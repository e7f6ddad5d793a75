from math import comb

import analytics
from analytics.communities.parameters import METHODS


def test_all_methods_run_on_new_york_which_has_too_few_homes_for_the_contrasts(shared, city):
    folder = shared / "data" / "nyc"
    features = {"white_ratio": "share_white", "black_ratio": "share_black", "poverty_ratio": "share_hh_poverty"}
    city.load_areas(folder / "block_groups.geojson.gz", folder / "block_group_acs.csv", column=features)
    fields = {"user": "user_id", "place": "venue_index", "category": "venue_category", "time": "utc_time"}
    city.load_visits(folder / "checkins.csv.gz", column=fields)
    quick = {"dimensions": 16, "walks": 5, "iterations": 50, "restarts": 5, "without_homes": False}
    found = analytics.find_communities(city, method="all", min_residents=2, **quick)
    assert found.labels.count().to_dict() == dict.fromkeys(METHODS, 1083)
    assert found.affinity["tracts"].tolist() == [26] * len(METHODS)
    assert found.method_agreement.query("group == 'all'")["nmi"].between(0, 1).sum() == comb(len(METHODS), 2)
    assert not found.contrasts["estimable"].any()
    assert "white and black tracts is not estimable" in str(found)
    assert "advantaged and disadvantaged tracts is not estimable" in str(found)
