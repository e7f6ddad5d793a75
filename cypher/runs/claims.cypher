MATCH (run:Run)-[on:ON]->(city:City)
WHERE $city IS NULL OR city.name = $city
RETURN run.id AS run, city.name AS city, run.analysis AS analysis, run.version AS version,
       run.status = 'stale' AS stale, on.keys AS keys, on.properties AS properties, on.owners AS owners,
       on.reads AS reads
