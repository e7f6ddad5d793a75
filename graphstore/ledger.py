"""The account that every load gives of its rows."""

from dataclasses import dataclass, field


@dataclass
class Ledger:
    """Rows read, rows dropped by reason, the share of ids that joined, and what changed in the graph."""

    kind: str
    files: list[str] = field(default_factory=list)
    rows_read: int = 0
    dropped: dict[str, int] = field(default_factory=dict)
    """Rows, by reason."""
    joined: dict[str, float] = field(default_factory=dict)
    """Shares from 0 to 1, by what was joined."""
    counts: dict[str, int] = field(default_factory=dict)
    """Anything else that was counted, such as the nodes that are new."""
    notes: list[str] = field(default_factory=list)

    @property
    def rows_kept(self) -> int:
        return self.rows_read - sum(self.dropped.values())

    def drop(self, reason: str, rows: int) -> None:
        if rows:
            self.dropped[reason] = self.dropped.get(reason, 0) + int(rows)

    def count(self, what: str, number: int) -> None:
        if number:
            self.counts[what] = self.counts.get(what, 0) + int(number)

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def __str__(self) -> str:
        lines = [f"{self.kind}: {self.rows_read:,} rows read, {self.rows_kept:,} kept"]
        lines += [f"  dropped, {reason}: {rows:,}" for reason, rows in self.dropped.items()]
        lines += [f"  {what}: {share:.1%}" for what, share in self.joined.items()]
        lines += [f"  {what}: {number:,}" for what, number in self.counts.items()]
        lines += [f"  {note}" for note in self.notes]
        return "\n".join(lines)
