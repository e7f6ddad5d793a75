// The vendor flows into some places, as columns. `head` is a position in $places.
UNWIND range(0, size($places) - 1) AS head
MATCH (place:Location {city: $city, id: $places[head]})
USING INDEX place:Location(city, id)
MATCH (area)-[flow:FLOWS_TO {source: 'patterns'}]->(place)
RETURN collect(id(flow)) AS handle, collect(area.id) AS tail, collect(head) AS head,
       collect(flow.periods) AS periods, collect(flow.period_visits) AS period_visits
