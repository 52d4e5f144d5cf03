"""A project's traffic at a glance."""
