"""Walk the graph through py2neo's object models (`pip install 'urbangraph[ogm]'`).

Run `urbangraph demo`, then `python browse.py [CITY]`.
"""

import sys

import graphstore
from graphstore.ogm import POI, User, browse

city = sys.argv[1] if sys.argv[1:] else "demo"

with graphstore.connect() as store, browse(store) as graph:
    person = graph.match(User).where(city=city).order_by("_.id").first()
    for home in person.home:
        print(f"{person.id} lives in {home.id}, which has {home.population:,.0f} residents.")

    places = sorted(person.visited, key=lambda place: -person.visited.get(place, "visits"))
    for place in [place for place in places if not place.private][:3]:
        print(f"{person.visited.get(place, 'visits')} visits to {place.name}, one of {len(place.visitors)} visitors.")
        if poi := POI.find(graph, city, place.id):
            print("  It is in the category", *(category.name for category in poi.category))
