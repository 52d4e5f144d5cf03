"""The supported claims of allowed answers."""
