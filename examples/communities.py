"""Who shares places with whom: three methods compared. Run `urbangraph demo`, then `python communities.py [CITY]`."""

import sys

import analytics
import graphstore

with graphstore.connect() as store:
    city = store.city(sys.argv[1] if sys.argv[1:] else "demo")
    found = analytics.find_communities(city, method=["deepwalk", "metis", "leiden"], k=8, walks=10, name="example")
    print(found)
    found.plot().savefig("affinity.png")
    analytics.export_table(city, "tracts", "tracts.gpkg", replace=True)
