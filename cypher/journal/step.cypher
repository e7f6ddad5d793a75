MATCH (step:JournalStep {journal: $id, number: $number})
RETURN step.step AS step
