// The results that a city holds, and whether a load has made them stale.
// `keys` are what other queries take as `method` or `result`.
//
// $city (str): the city's name
MATCH (:City {name: $city})<-[link:ON]-(run:Run)
WHERE size(link.keys) > 0
RETURN run.id AS run, run.analysis AS analysis, link.keys AS keys, run.status = 'stale' AS stale, run.at AS at
ORDER BY at, run
