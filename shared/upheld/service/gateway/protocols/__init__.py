"""One adapter for each protocol that the gateway speaks. None translates to another."""
