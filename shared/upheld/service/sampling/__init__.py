"""Requesting samples from a model, for consistency checks and suites."""
