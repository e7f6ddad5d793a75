// The POIs of a category that get the most visits.
// Vendor patterns and people's own visits are never added, so a POI has a row for each source.
//
// $city (str): the city's name
// $category (str): a name from the query `categories`
// $top (int = 10): how many rows
MATCH (:Category {city: $city, id: $category})<-[:IN_CATEGORY]-(poi)<-[flow:FLOWS_TO]-()
WITH poi, flow.source AS source, sum(flow.visits) AS visits, count(*) AS home_block_groups
RETURN poi.id AS place, poi.name AS name, source, visits, home_block_groups
ORDER BY visits DESC, place, source LIMIT $top
