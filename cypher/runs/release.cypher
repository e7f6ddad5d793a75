// A run keeps the keys that no later run has taken, and goes when it has none left in any city.
MATCH (run:Run {id: $run})-[on:ON]->(:City {name: $city})
SET on += $claim
WITH run
WHERE NOT EXISTS { (run)-[kept:ON]->() WHERE size(kept.keys) > 0 }
DETACH DELETE run
