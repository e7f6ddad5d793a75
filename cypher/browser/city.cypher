COLLECT {
  MATCH (city:City) OPTIONAL MATCH (city)<-[:ON]-(run:Run)
  RETURN city.name ORDER BY coalesce(run.at, '') DESC, city.name LIMIT 1
}[0]
