MATCH (step:JournalStep {journal: $id})
WHERE step.number IS NOT NULL
RETURN step.number AS number, step.step AS step
ORDER BY step.number
LIMIT 1
