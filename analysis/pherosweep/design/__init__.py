"""The experimental design of a table of runs: its factors, axes, combinations and repeats."""
