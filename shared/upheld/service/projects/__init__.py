"""Projects, to which everything else belongs."""
