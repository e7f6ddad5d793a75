OPTIONAL MATCH (earlier:Run {id: $run.id})
DETACH DELETE earlier
CREATE (run:Run)
SET run = $run
WITH run
UNWIND $claims AS claim
MATCH (city:City {name: claim.city})
CREATE (run)-[:ON {keys: claim.keys, properties: claim.properties, owners: claim.owners, reads: claim.reads}]->(city)
