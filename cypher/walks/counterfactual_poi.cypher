// The first step of counterfactual walks: for each draw, a position in a category's POIs.
// $reach holds their cumulative weights, and $strides the falling powers of two of a binary search.
UNWIND $draws AS draw
WITH draw * $reach[-1] AS goal
RETURN collect(
  reduce(below = 0, stride IN $strides | CASE WHEN $reach[below + stride - 1] <= goal THEN below + stride ELSE below END)
) AS pois
