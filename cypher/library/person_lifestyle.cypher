// A person's weight on each behaviour, beside the city's mean.
//
// $city (str): the city's name
// $user (str): the person's id
// $result (str = lifestyle): a key of `lifestyles`, as the query `runs` lists it
MATCH (person:User {city: $city, id: $user}) WHERE person[$result] IS NOT NULL
MATCH (behavior:Behavior {city: $city}) WHERE behavior.id STARTS WITH $result + ':'
RETURN behavior.index AS behavior, behavior.name AS name, person[$result][behavior.index] AS weight,
       behavior.mean_weight AS mean_weight
ORDER BY weight DESC, behavior
