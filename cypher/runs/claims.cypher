MATCH (run:Run)-[on:ON]->(:City {name: $city})
RETURN run.id AS run, run.analysis AS analysis, run.status = 'stale' AS stale,
       on.keys AS keys, on.properties AS properties, on.owners AS owners, on.reads AS reads
