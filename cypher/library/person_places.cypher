// The POIs that a person visits most.
//
// $city (str): the city's name
// $user (str): the person's id
// $top (int = 10): how many rows
MATCH (:User {city: $city, id: $user})-[visited:VISITED]->(poi:POI)
RETURN poi.id AS place, poi.name AS name, poi.category AS category, visited.visits AS visits
ORDER BY visits DESC, place LIMIT $top
