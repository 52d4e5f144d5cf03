"""The claims that did not pass, grouped by what they say."""
