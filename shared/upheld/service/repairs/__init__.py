"""Rewriting blocked answers."""
