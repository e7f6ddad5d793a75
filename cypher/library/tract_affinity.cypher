// The tracts with the highest affinity: the chance that two of their residents share a community.
//
// $city (str): the city's name
// $method (str = deepwalk): a key of `communities`, as the query `runs` lists it
// $top (int = 10): how many rows
MATCH (tract:Tract {city: $city}) WHERE tract.id IS NOT NULL
WITH tract, tract['affinity_' + $method] AS affinity, tract['affinity_' + $method + '_people'] AS people
WHERE affinity IS NOT NULL
WITH tract, affinity, people ORDER BY affinity DESC, people DESC, tract.id LIMIT $top
RETURN tract.id AS tract, affinity, people, tract.income AS income, tract.poverty_ratio AS poverty_ratio
