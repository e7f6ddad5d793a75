// The communities that a method found, with the categories and tracts that set each apart.
//
// $city (str): the city's name
// $method (str = deepwalk): a key of `communities`, as the query `runs` lists it
MATCH (community:Community {city: $city}) WHERE community.id STARTS WITH $method + ':'
RETURN community.number AS community, community.size AS people,
       community.categories[..3] AS categories, community.tracts[..3] AS tracts
ORDER BY community
