// The POIs that most members of a community share.
// `share_of_members` is the part of the community that goes there; `share_of_visitors` is their part of its visitors.
//
// $city (str): the city's name
// $community (int = 0): the community's number; 0 is the largest
// $method (str = deepwalk): a key of `communities`, as the query `runs` lists it
// $top (int = 10): how many rows
MATCH (community:Community {city: $city, id: $method + ':' + $community})
CALL (community) {
  MATCH (community)<-[:MEMBER_OF]-()-[:VISITED]->(poi)
  RETURN poi, count(*) AS members
}
WITH community, poi, members WHERE members > 1 AND poi:POI
WITH community, poi, members ORDER BY members DESC, poi.id LIMIT $top
RETURN poi.id AS place, poi.name AS name, poi.category AS category, members,
       toFloat(members) / community.size AS share_of_members,
       toFloat(members) / COUNT { (poi)<-[:VISITED]-() } AS share_of_visitors
