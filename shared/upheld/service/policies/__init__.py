"""Each project's policy and its versions."""
