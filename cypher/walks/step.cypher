// One step along VISITED for the walkers on each of $nodes, which have the label $label.
// A draw picks the first neighbour, in the order of ids, whose cumulative weight exceeds that share of the total.
UNWIND range(0, size($nodes) - 1) AS at
CALL (at) {
  CALL (at) {
    WITH at WHERE $label = 'User'
    MATCH (:User {city: $city, id: $nodes[at]})-[link:VISITED]->(neighbour)
    RETURN neighbour.id AS id, link
    UNION ALL
    WITH at WHERE $label = 'Location'
    MATCH (:Location {city: $city, id: $nodes[at]})<-[link:VISITED]-(neighbour)
    RETURN neighbour.id AS id, link
  }
  WITH id, link ORDER BY id
  RETURN collect(id) AS ids, collect(CASE WHEN $weighted THEN link.visits END) AS weights
}
WITH at, ids, reduce(sums = [0], weight IN weights | sums + (sums[-1] + weight)) AS sums
WHERE size(ids) > 0
// Copying turns the chain of appends into a list with random access.
WITH at, ids, [sum IN sums | sum] AS sums,
     [power IN range(toInteger(ceil(log(size(ids)) / log(2))), 0, -1) | toInteger(2 ^ power)] AS jumps
RETURN at, [draw IN $draws[at] | ids[
  CASE WHEN $weighted
    THEN reduce(low = 0, jump IN jumps | CASE WHEN sums[low + jump] <= draw * sums[-1] THEN low + jump ELSE low END)
    ELSE toInteger(draw * size(ids))
  END
]] AS targets
