"""Checking whether a model gives one answer to one question."""
