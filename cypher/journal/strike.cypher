MATCH (step:JournalStep {journal: $id, number: $number})
DELETE step
