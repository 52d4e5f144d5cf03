"""Cuts a source into passages."""
