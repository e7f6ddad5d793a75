CREATE (:JournalStep {journal: $id, number: $number, step: $step})
