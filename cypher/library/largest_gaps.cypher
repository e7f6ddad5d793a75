// The features with the largest effect on each outcome, beside their raw correlation with it.
// An estimate is in its outcome's unit per level of the feature, so only those of one outcome are ranked together.
//
// $city (str): the city's name
// $max_q (float = 1, up to 1): leave out effects with a larger false discovery rate
// $top (int = 3): how many rows for each outcome
MATCH (effect:Effect {city: $city}) WHERE effect.id IS NOT NULL AND effect.q <= $max_q
WITH effect ORDER BY abs(effect.estimate) DESC, effect.feature
WITH effect.key AS outcome, collect(effect)[..$top] AS largest
UNWIND largest AS effect
RETURN outcome, effect.feature AS feature, effect.estimate AS estimate, effect.low AS low, effect.high AS high,
       effect.q AS q, effect.correlation AS correlation, effect.reverses AS reverses
ORDER BY outcome, abs(estimate) DESC, feature
