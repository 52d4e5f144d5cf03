"""The language models that a project may call."""
