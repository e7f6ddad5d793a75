"""All-or-nothing writes: locks, steps and the journal."""
