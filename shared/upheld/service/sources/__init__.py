"""Stored sources and their versions."""
