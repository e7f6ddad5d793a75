"""The figures of `Result.plot` and of the report: one file each, in the folder of its analysis."""
