"""Reads the names in code, and how the evidence spells them."""
