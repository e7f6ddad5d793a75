// Random walks from a person over the co-location network, of the kind that DeepWalk learns from.
// People and locations alternate, and every neighbour is equally likely. A private location shows as null.
//
// $city (str): the city's name
// $user (str): the id of the person where the walks start
// $walks (int = 5, up to 10000): how many walks
// $steps (int = 6, up to 1000): steps per walk
// $seed (int = 0, up to 1000000000): the same seed gives the same walks
MATCH (person:User {city: $city, id: $user})
WHERE EXISTS { (person)-[:VISITED]->() }
UNWIND range(1, $walks) AS walk
// rand() takes no seed, so each draw hashes the seed, the walk and the step by repeated squaring.
WITH person, walk, [step IN range(1, $steps) |
  reduce(x = $seed, k IN [104729, walk, step, 1, 2] | ((x + k) * (x + k) + 1103515245) % 2147483647)
] AS draws
WITH walk, reduce(trail = [person], draw IN draws | trail + [here IN trail[-1..] |
  COLLECT { MATCH (here)-[:VISITED]-(next) RETURN next ORDER BY next.id }[draw % COUNT { (here)-[:VISITED]-() }]
]) AS trail
RETURN walk, [node IN trail | CASE WHEN NOT coalesce(node.private, false) THEN node.id END] AS ids
