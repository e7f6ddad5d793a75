"""A whole study, from files to report, in one TOML file."""
