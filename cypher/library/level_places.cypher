// The POIs closest to a level of a feature, by the dot product of their CRANE embeddings.
//
// $city (str): the city's name
// $feature (str = income): a treatment of the run
// $level (int = 1, up to 5): 1 is the lowest fifth of the block groups, and 5 the highest
// $method (str = crane): a key of `crane`, as the query `runs` lists it
// $top (int = 10): how many rows
WITH 'embedding_' + $method AS property, $feature + ':' + $level AS id
// A treatment that is no standard feature has nodes of the run's own.
MATCH (level:Feature {city: $city}) WHERE level.id IN [id, $method + ':' + id] AND level[property] IS NOT NULL
WITH property, level[property] AS toward, [x IN level[property] | -x] AS away
MATCH (poi:POI {city: $city}) WHERE poi.id IS NOT NULL
WITH poi, toward, away, poi[property] AS vector
WHERE vector IS NOT NULL
// Cypher has no dot product, and a loop is slow. Neo4j scores 1 / (1 + |a - b|²), and |a + b|² - |a - b|² = 4 a·b.
WITH poi,
     (1 / vector.similarity.euclidean(vector, away) - 1 / vector.similarity.euclidean(vector, toward)) / 4 AS proximity
ORDER BY proximity DESC, poi.id LIMIT $top
RETURN poi.id AS place, poi.name AS name, poi.category AS category, proximity
