"""Which places serve whom: CRANE's embeddings. Run `urbangraph demo`, then `python crane.py [CITY]`."""

import sys

import analytics
import graphstore

with graphstore.connect() as store:
    city = store.city(sys.argv[1] if sys.argv[1:] else "demo")
    crane = analytics.train_crane(city, source="patterns", walks=20_000, name="example")
    print(crane)
    crane.plot().savefig("projection.png")
    crane.plot("top_places", city).savefig("top_places.png")
