"""Verifying one answer."""
