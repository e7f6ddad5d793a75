"""What an export can be told."""

from graphstore.parameters import Parameters


class ExportParameters(Parameters):
    person_level: bool = False
    """Allow people, private places, and values that rest on fewer than five people."""
    embeddings: bool = False
    """Add the embeddings, with a column for each dimension."""
    replace: bool = False
    """Overwrite the file if it exists."""
