// How much of each kind of thing a city holds.
//
// $city (str): the city's name

// The index is on (city, id), and Neo4j uses it only where a query mentions both.
CALL () {
  MATCH (area:CBG {city: $city}) WHERE area.id IS NOT NULL
  RETURN count(area) AS block_groups, sum(COUNT { (area)-[:FLOWS_TO]->() }) AS flows
}
CALL () {
  MATCH (person:User {city: $city}) WHERE person.id IS NOT NULL
  RETURN count(person) AS people,
         sum(COUNT { (person)-[:LIVES_IN]->() }) AS homes,
         sum(COUNT { (person)-[:VISITED]->() }) AS person_place_pairs
}
RETURN COUNT { (tract:Tract {city: $city}) WHERE tract.id IS NOT NULL } AS tracts,
       block_groups,
       COUNT { (place:Location {city: $city}) WHERE place.id IS NOT NULL } AS locations,
       COUNT { (poi:POI {city: $city}) WHERE poi.id IS NOT NULL } AS pois,
       people, homes, person_place_pairs, flows
