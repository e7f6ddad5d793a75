// The tracts whose residents meet other incomes least. Integration is 1 for meeting the four quartiles equally.
//
// $city (str): the city's name
// $result (str = lifestyle): a key of `lifestyles`, as the query `runs` lists it
// $min_people (int = 5): leave out tracts with fewer residents in the sample
// $top (int = 10): how many rows
WITH substring($result, size('lifestyle')) AS variant WHERE $result STARTS WITH 'lifestyle'
MATCH (tract:Tract {city: $city}) WHERE tract.id IS NOT NULL
WITH tract, tract['integration' + variant] AS integration, tract['integration_people' + variant] AS people
WHERE people >= $min_people AND integration IS NOT NULL
WITH tract, integration, people ORDER BY integration, tract.id LIMIT $top
RETURN tract.id AS tract, integration, people, tract.income AS income
