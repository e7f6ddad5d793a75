// A run that also covers other cities outlives this one, as stale.
MATCH (city:City {name: $city})
WITH city, [(run:Run)-[:ON]->(city) | run] AS runs
DETACH DELETE city
WITH runs
UNWIND runs AS run
SET run.status = 'stale'
WITH run
WHERE NOT EXISTS { (run)-[:ON]->() }
DETACH DELETE run
