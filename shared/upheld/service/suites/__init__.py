"""Stored suites of questions, their runs and their schedules."""
