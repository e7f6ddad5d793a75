MATCH (run:Run)
WHERE ($id IS NULL OR run.id = $id)
  AND ($city IS NULL OR EXISTS { (run)-[:ON]->(:City {name: $city}) })
  AND run.cities IS NOT NULL
RETURN properties(run) AS run,
       COLLECT {
         MATCH (run)-[on:ON]->(city:City) WHERE $city IS NULL OR city.name = $city
         UNWIND on.keys AS key RETURN DISTINCT key
       } AS keys
ORDER BY run.at
