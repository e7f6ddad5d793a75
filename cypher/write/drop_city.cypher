// A run outlives the city only if it has results in another.
MATCH (city:City {name: $city})
WITH city, [(run:Run)-[:ON]->(city) | run] AS runs
DETACH DELETE city
WITH runs
UNWIND runs AS run
WITH run
WHERE NOT EXISTS { (run)-[kept:ON]->() WHERE size(kept.keys) > 0 }
DETACH DELETE run
