"""Reviews of verdicts, and what they teach the gate."""
