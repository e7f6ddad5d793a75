MATCH (run:Run)
WHERE run.id IN $runs
SET run.status = 'stale'
