// The POIs most like a POI in who visits them, by the cosine of their embeddings.
//
// $city (str): the city's name
// $place (str): the POI's id
// $method (str = deepwalk): what follows `embedding_` in the property's name, such as deepwalk or crane
// $top (int = 10): how many rows
MATCH (poi:POI {city: $city, id: $place})
WITH poi, 'embedding_' + $method AS property
WITH poi, property, poi[property] AS mine
WHERE any(x IN mine WHERE x <> 0)
MATCH (other:POI {city: $city}) WHERE other.id IS NOT NULL AND other <> poi
WITH poi, other, mine, other[property] AS theirs
// Neo4j refuses a vector of zeros, and scores (1 + cosine) / 2.
WITH poi, other,
     CASE WHEN any(x IN theirs WHERE x <> 0) THEN 2 * vector.similarity.cosine(mine, theirs) - 1 END AS cosine
WHERE cosine IS NOT NULL
ORDER BY cosine DESC, other.id LIMIT $top
RETURN other.id AS place, other.name AS name, other.category AS category, cosine,
       round(point.distance(poi.point, other.point) / 1000, 2) AS distance_km
