"""Formatting of numbers, messages and tables as text."""
