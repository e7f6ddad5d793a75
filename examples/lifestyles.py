"""How people live: behaviours and their mixes. Run `urbangraph demo`, then `python lifestyles.py [CITY]`."""

import sys

import analytics
import graphstore

with graphstore.connect() as store:
    city = store.city(sys.argv[1] if sys.argv[1:] else "demo")
    found = analytics.find_lifestyles(city, k=6, restarts=4, name="example")
    print(found)
    found.plot().savefig("behaviors.png")
    analytics.write_report(city, "report.html")
