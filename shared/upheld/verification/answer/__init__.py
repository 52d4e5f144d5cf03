"""Cuts an answer into claims."""
