"""Readers of results files and replay directories."""
