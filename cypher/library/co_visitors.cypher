// The people who share the most locations with a person.
//
// $city (str): the city's name
// $user (str): the person's id
// $top (int = 10): how many rows
MATCH (person:User {city: $city, id: $user})-[:VISITED]->()<-[:VISITED]-(other)
WITH person, other, count(*) AS shared
ORDER BY shared DESC, other.id LIMIT $top
RETURN other.id AS user, shared,
       toFloat(shared) / (COUNT { (person)-[:VISITED]->() } + COUNT { (other)-[:VISITED]->() } - shared) AS jaccard
