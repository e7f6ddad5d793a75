// The POIs whose visits come most evenly from poor and rich neighbourhoods.
// Mixing is 1 where each fifth of the block groups sends a fifth of the visits, and 0 where one sends them all.
//
// $city (str): the city's name
// $feature (str = income): the feature whose five levels divide the block groups
// $min_visits (float = 100): leave out POIs with fewer visits
// $top (int = 10): how many rows
UNWIND range(1, 5) AS level
CALL (level) {
  MATCH (:Feature {city: $city, id: $feature + ':' + level})<-[:HAS_FEATURE]-()-[flow:FLOWS_TO]->(poi)
  RETURN poi, flow.source AS source, sum(flow.visits) AS visits
}
WITH poi, source, collect(visits) AS by_level, sum(visits) AS visits
WHERE visits >= $min_visits AND visits > 0 AND poi:POI
// Each level that sends nobody is a fifth away from its share.
WITH poi, source, visits,
     reduce(gap = 0.2 * (5 - size(by_level)), part IN by_level | gap + abs(toFloat(part) / visits - 0.2)) AS gap
ORDER BY gap, poi.id, source LIMIT $top
RETURN poi.id AS place, poi.name AS name, poi.category AS category, source, visits, 1 - gap / 1.6 AS mixing
