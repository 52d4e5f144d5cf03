"""Telling a project's own servers what happened."""
