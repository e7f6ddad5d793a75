// The POIs whose visits come most evenly from poor and rich neighbourhoods.
// Mixing is 1 where each level of the block groups sends the same share of the visits, and 0 where one sends them all.
//
// $city (str): the city's name
// $feature (str = income): the feature whose levels divide the block groups
// $min_visits (float = 100): leave out POIs with fewer visits
// $top (int = 10): how many rows
MATCH (level:Feature {city: $city}) WHERE level.id IN [number IN range(1, 5) | $feature + ':' + number]
// Equal values share a level, so there may be fewer than five.
WITH collect(level) AS levels WHERE size(levels) > 1
UNWIND levels AS level
CALL (level) {
  MATCH (level)<-[:HAS_FEATURE]-()-[flow:FLOWS_TO]->(poi)
  RETURN poi, flow.source AS source, sum(flow.visits) AS visits
}
WITH poi, source, 1.0 / size(levels) AS even, collect(visits) AS by_level, sum(visits) AS visits
WHERE visits >= $min_visits AND visits > 0 AND poi:POI
WITH poi, source, visits, even,
     reduce(excess = 0.0, part IN by_level |
       excess + CASE WHEN part > even * visits THEN toFloat(part) / visits - even ELSE 0 END) AS excess
ORDER BY excess, poi.id, source LIMIT $top
RETURN poi.id AS place, poi.name AS name, poi.category AS category, source, visits, 1 - excess / (1 - even) AS mixing
