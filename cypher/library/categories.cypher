// The categories with the most POIs.
//
// $city (str): the city's name
// $top (int = 20): how many rows
MATCH (category:Category {city: $city}) WHERE category.id IS NOT NULL
WITH category, COUNT { (category)<-[:IN_CATEGORY]-() } AS pois
WHERE pois > 0
ORDER BY pois DESC, category.id LIMIT $top
RETURN category.name AS category, [(category)-[:PART_OF]->(parent) | parent.name][0] AS part_of, pois
