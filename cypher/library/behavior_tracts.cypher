// The tracts whose residents give most weight to a behaviour. `lift` is that weight over the city's mean.
//
// $city (str): the city's name
// $behavior (int = 0): a number from the query `behaviors`
// $result (str = lifestyle): a key of `lifestyles`, as the query `runs` lists it
// $min_people (int = 5): leave out tracts with fewer residents in the sample
// $top (int = 10): how many rows
MATCH (behavior:Behavior {city: $city, id: $result + ':' + $behavior})
MATCH (tract:Tract {city: $city}) WHERE tract.id IS NOT NULL
WITH behavior, tract, tract[$result][$behavior] AS weight,
     tract['lifestyle_people' + substring($result, size('lifestyle'))] AS people
WHERE people >= $min_people AND weight IS NOT NULL
WITH behavior, tract, weight, people ORDER BY weight DESC, tract.id LIMIT $top
RETURN tract.id AS tract, behavior.name AS behavior, weight, weight / behavior.mean_weight AS lift, people
