"""What the checker knows of the English language: its words, its phrases and its ways of writing values."""
