"""Who reaches what: accessibility gaps by matching. Run `urbangraph demo`, then `python gaps.py [CITY]`."""

import sys

import analytics
import graphstore

with graphstore.connect() as store:
    city = store.city(sys.argv[1] if sys.argv[1:] else "demo")
    gaps = analytics.find_gaps(city, source="patterns", name="example")
    print(gaps)
    gaps.plot().savefig("gaps.png")
    gaps.plot("outcome_maps", city).savefig("outcomes.png")
    analytics.export_table(city, f"{gaps.run.id}.effects", "effects.csv", replace=True)
