"""A knowledge base: many documents, indexed once, of which each claim reads a few sections."""
