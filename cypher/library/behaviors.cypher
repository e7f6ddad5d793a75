// The behaviours that lifestyles are made of, with their mean weight and leading categories.
//
// $city (str): the city's name
// $result (str = lifestyle): a key of `lifestyles`, as the query `runs` lists it
MATCH (behavior:Behavior {city: $city}) WHERE behavior.id STARTS WITH $result + ':'
RETURN behavior.index AS behavior, behavior.name AS name, behavior.mean_weight AS mean_weight,
       behavior.categories[..5] AS categories
ORDER BY behavior
