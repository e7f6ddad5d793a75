MATCH (step:JournalStep {journal: $id})
WHERE step.number IS NOT NULL
RETURN step.number AS number
ORDER BY number
