// Where a POI's visitors live, and how far they come.
//
// $city (str): the city's name
// $place (str): the POI's id
// $top (int = 10): how many rows
MATCH (poi:POI {city: $city, id: $place})<-[flow:FLOWS_TO]-(area)
RETURN area.id AS block_group, flow.source AS source, flow.visits AS visits,
       round(point.distance(area.point, poi.point) / 1000, 2) AS distance_km, area.income AS income
ORDER BY visits DESC, block_group, source LIMIT $top
