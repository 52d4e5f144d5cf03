"""Evaluating a dataset, and comparing it with a baseline."""
