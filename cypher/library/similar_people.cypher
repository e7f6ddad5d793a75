// The people most like a person, by the cosine of their embeddings.
// A property of one city is always from one run, so only vectors that were trained together are compared.
//
// $city (str): the city's name
// $user (str): the person's id
// $method (str = deepwalk): what follows `embedding_` in the property's name
// $top (int = 10): how many rows
MATCH (person:User {city: $city, id: $user})
WITH person, 'embedding_' + $method AS property
WITH person, property, person[property] AS mine
WHERE any(x IN mine WHERE x <> 0)
MATCH (other:User {city: $city}) WHERE other.id IS NOT NULL AND other <> person
WITH other, mine, other[property] AS theirs
// Neo4j refuses a vector of zeros, and scores (1 + cosine) / 2.
WITH other, CASE WHEN any(x IN theirs WHERE x <> 0) THEN 2 * vector.similarity.cosine(mine, theirs) - 1 END AS cosine
WHERE cosine IS NOT NULL
ORDER BY cosine DESC, other.id LIMIT $top
RETURN other.id AS user, cosine, other['community_' + $method] AS community
