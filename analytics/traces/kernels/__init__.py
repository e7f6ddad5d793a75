"""Compiled loops over arrays of pings. None holds the interpreter lock, so threads run them side by side."""
