// The kinds of place that a block group's residents visit, and how far they go for each.
//
// $city (str): the city's name
// $block_group (str): the block group's id
// $top (int = 10): how many rows
MATCH (area:CBG {city: $city, id: $block_group})-[flow:FLOWS_TO]->(poi:POI)
WITH poi.category AS category, flow, point.distance(area.point, poi.point) / 1000 AS km
// The mean is over visits to the POIs that have a point.
WITH category, flow.source AS source, sum(flow.visits) AS visits, count(*) AS pois,
     sum(flow.visits * km) AS km, sum(CASE WHEN km IS NOT NULL THEN flow.visits END) AS located
RETURN category, source, visits, pois, CASE WHEN located > 0 THEN round(km / located, 2) END AS mean_distance_km
ORDER BY visits DESC, category, source LIMIT $top
