// The second step: from each POI back along a flow, for each of the draws of the walks that stand at it.
// Periods, parents and panel scaling change a flow's weight on export, so a POI brings its cumulative weights by area.
UNWIND range(0, size($pois) - 1) AS at
CALL (at) {
  WITH $pois[at] AS poi
  MATCH (:Location {city: $city, id: poi.id})<-[:FLOWS_TO {source: $source}]-(area)
  WITH area.id AS id, poi.reach[area.id] AS reach
  WHERE reach IS NOT NULL
  WITH id, reach
  ORDER BY reach
  RETURN collect(id) AS areas, collect(reach) AS reach
}
WITH at, areas, reach, [stride IN $strides WHERE stride < size(reach)] AS strides
RETURN at, [
  goal IN [draw IN $pois[at].draws | draw * reach[-1]] |
  $position[areas[
    reduce(below = 0, stride IN strides | CASE WHEN reach[below + stride - 1] <= goal THEN below + stride ELSE below END)
  ]]
] AS areas
