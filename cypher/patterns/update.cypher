UNWIND range(0, size($handles) - 1) AS i
MATCH ()-[flow:FLOWS_TO]->()
WHERE id(flow) = $handles[i]
SET flow.visits = $visits[i], flow.periods = $periods[i], flow.period_visits = $period_visits[i]
